"""Speed of quadriga-optimize in 30 dimensions, beside differential evolution in eager PyTorch on the same function."""

import functools
import math
from typing import Any

import harness

DIMENSION = 30
RASTRIGIN = ["--formula", "sum(i=1:n, x[i]^2 - 10*cos(2*pi*x[i]) + 10)", "--bounds=-5.12:5.12"]
CASES = [
    *((method, "rastrigin", 2**20, "double", 100) for method in ("bees", "de", "bees-simple", "cmaes")),
    *((method, "rastrigin as a formula", 2**20, "double", 100) for method in ("bees", "de")),
    *((method, "rastrigin", 2**20, "single", 100) for method in ("bees", "de")),
    *((method, "sphere", 256, "double", 1000) for method in ("bees", "de", "auto", "cmaes", "bees-simple")),
]
PEER_ITERATIONS = 20


def describe(evaluations: int, iterations: int, seconds: float) -> str:
    return f"{evaluations / seconds / 1e9:.3g} G/s, {1e6 * seconds / iterations:.1f} us an iteration"


@functools.cache
def peer_speed(function: str, population: int, precision: str, repeat: int) -> str:
    torch = harness.installed("torch")
    if torch is None or not torch.cuda.is_available():
        return "PyTorch with CUDA is not installed"
    kind = {"device": "cuda", "dtype": torch.float64 if precision == "double" else torch.float32}

    def score(x: Any) -> Any:
        return (x * x if function == "sphere" else x * x + 10 - 10 * torch.cos(2 * math.pi * x)).sum(dim=1)

    def evolve() -> None:
        points = 10.24 * torch.rand(population, DIMENSION, **kind) - 5.12
        values = score(points)
        for _ in range(PEER_ITERATIONS - 1):
            a, b, c = torch.randint(population, (3, population), device="cuda")
            mutants = (points[a] + 0.5 * (points[b] - points[c])).clamp(-5.12, 5.12)
            trials = torch.where(torch.rand_like(points) < 0.9, mutants, points)
            scores = score(trials)
            points = torch.where((scores < values)[:, None], trials, points)
            values = torch.minimum(scores, values)

    seconds = harness.median_seconds(evolve, torch.cuda.synchronize, repeat)
    return describe(population * PEER_ITERATIONS, PEER_ITERATIONS, seconds)


def main() -> None:
    arguments = harness.parse_arguments(__doc__)
    harness.print_row("Method", "Function", "Population", "Precision", "Quadriga", "PyTorch")
    for method, function, population, precision, iterations in CASES:
        objective = RASTRIGIN if "formula" in function else ["--function", function]
        summary = harness.run(arguments, "quadriga-optimize", "--method", method, *objective,
                              "--dim", DIMENSION, "--population", population, "--precision", precision,
                              "--iterations", iterations)
        harness.print_row(method, function, str(population), precision,
                          describe(summary["evaluations"], summary["iterations"], summary["seconds"]["compute"]),
                          peer_speed(function.split()[0], population, precision, arguments.repeat))


if __name__ == "__main__":
    main()
