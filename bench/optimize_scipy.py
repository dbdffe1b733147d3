"""SciPy's differential evolution on the instances, budget and target of optimize_quality.py.

It has its default strategy, population and final polish. Its test of convergence is off, so that it may use the whole
budget, and it scores a generation at once.
"""

import argparse
import concurrent.futures
import functools
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any

import h5py
import harness
import numpy as np
import scipy.optimize
from optimize_quality import BUDGET, DIMENSION, FUNCTIONS, TARGET

REACH = {"ellipsoid": 5, "rosenbrock": 5, "ackley": 32.768, "griewank": 600, "rastrigin": 5.12}


def plain_form(function: str, z: Any) -> Any:
    """Each column of z is a point, and the minimum is at 0."""
    order = np.arange(1, DIMENSION + 1)[:, None]
    if function == "ellipsoid":
        return np.sum(1e6**((order - 1) / (DIMENSION - 1)) * z**2, axis=0)
    if function == "rosenbrock":
        return np.sum(100 * (z[1:] + 1 - (z[:-1] + 1)**2)**2 + z[:-1]**2, axis=0)
    if function == "griewank":
        return 1 + np.sum(z**2, axis=0) / 4000 - np.prod(np.cos(z / np.sqrt(order)), axis=0)
    ripples = np.cos(2 * np.pi * z)
    if function == "ackley":
        return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(np.mean(z**2, axis=0))) - np.exp(np.mean(ripples, axis=0))
    return np.sum(z**2 + 10 - 10 * ripples, axis=0)


def evolve(program: pathlib.Path, function: str, seed: int) -> tuple[float, int, float]:
    """The best value, the evaluations and the seconds."""
    with tempfile.TemporaryDirectory() as folder:
        words = [program, "--function", function, "--dim", DIMENSION, "--instance", seed + 1, "--iterations", 1]
        subprocess.run([*map(str, words), "-o", f"{folder}/instance.h5"], check=True, capture_output=True)
        with h5py.File(f"{folder}/instance.h5") as file:
            rotation, optimum = file["rotation"][:], file["optimum"][:]
    best, evaluations = float("inf"), 0

    def score(x: Any) -> Any:
        nonlocal best, evaluations
        values = plain_form(function, rotation @ (x.reshape(DIMENSION, -1) - optimum[:, None]))
        best, evaluations = min(best, values.min()), evaluations + values.size
        return values

    def is_done(x: Any, convergence: float) -> bool:
        return best <= TARGET

    start = time.perf_counter()
    scipy.optimize.differential_evolution(score, [(-REACH[function], REACH[function])] * DIMENSION, seed=seed, tol=0,
                                          maxiter=BUDGET // (15 * DIMENSION) - 1, vectorized=True, updating="deferred",
                                          callback=is_done)
    seconds = time.perf_counter() - start
    print(f"{function}, seed {seed}: {best:.3g} after {evaluations} evaluations and {seconds:.0f} s", file=sys.stderr)
    return best, evaluations, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=pathlib.Path, help="the folder of the programs, which make the instances")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    harness.print_row("Function", "Reached", "Median best value", "Median evaluations", "Median seconds")
    with concurrent.futures.ProcessPoolExecutor(arguments.jobs) as pool:
        program = arguments.bin / "quadriga-optimize"
        runs = {function: pool.map(functools.partial(evolve, program, function), range(arguments.seeds))
                for function in FUNCTIONS}
        for function, results in runs.items():
            columns = list(zip(*results))
            harness.print_row(function, f"{sum(value <= TARGET for value in columns[0])} of {arguments.seeds}",
                              *(f"{statistics.median(column):.2g}" for column in columns))


if __name__ == "__main__":
    main()
