"""The time of 25 workloads in several builds, as ratios to the first: say, the tuned build and the portable one."""

import argparse
import dataclasses
import json
import pathlib
import statistics
import subprocess
from collections.abc import Callable
from typing import Any

import harness

Summary = dict[str, Any]
UNITS: dict[str, Callable[[Summary], Any]] = {
    "": lambda summary: summary["seconds"]["compute"],
    "with set-up": lambda summary: summary["seconds"]["compute"] + summary["seconds"]["setup"],
    "an iteration": lambda summary: summary["seconds"]["compute"] / summary["iterations"],
    "the median search": lambda summary: summary["median_seconds"],
    "10^6 evaluations": lambda summary: summary["seconds"]["compute"] / summary["evaluations"] * 1e6,
}


@dataclasses.dataclass
class Workload:
    command: str
    unit: str = ""
    repeat: int = 15


RASTRIGIN = "optimize --function rastrigin --dim 30 --bounds=-5.12:5.12 --population 1048576 --iterations 50"
WORKLOADS = [
    Workload("solve gen:poisson3d:256 --method cg", "an iteration", 1),
    Workload("solve gen:poisson3d:256 --method minres-qlp", "an iteration", 1),
    Workload("solve gen:poisson3d:256 --method gmres --max-iterations 120", "an iteration", 1),
    Workload("solve gen:poisson3d:64 --method cg", "an iteration"),
    Workload("solve gen:dense-symmetric:4096 --method minres-qlp --max-iterations 4000", "an iteration", 3),
    Workload("solve gen:poisson3d:256 --method cg --precond amg", "with set-up", 1),
    Workload("graph graph500 gen:kronecker:22 --roots 16", "the median search", 1),
    Workload("graph graph500 gen:kronecker:24 --roots 16", "the median search", 1),
    Workload("graph graph500 gen:kronecker:22 --roots 16 --direction push", "the median search", 1),
    Workload("graph bfs gen:grid:2048 --source 0", repeat=5),
    Workload("graph sssp gen:kronecker:22 --source max-degree"),
    Workload("graph pagerank gen:kronecker:22 --iterations 20", "an iteration", 5),
    Workload("graph components gen:kronecker:22"),
    Workload("graph triangles gen:kronecker:22", repeat=3),
    Workload("graph convert gen:kronecker:24 --to coo --index-bits 32"),
    Workload("sht synthesis gen:random --grid gl --lmax 2047"),
    Workload("sht analysis gen:random --grid gl --lmax 2047"),
    Workload("sht synthesis gen:random --grid gl --lmax 4095"),
    Workload("sht analysis gen:random --grid gl --lmax 4095"),
    Workload("sht synthesis gen:random:16 --grid gl --lmax 1023"),
    Workload("sht synthesis gen:random --grid healpix:2048 --lmax 4095"),
    Workload("sht synthesis gen:random --grid healpix:2048 --lmax 4095 --spin 2"),
    Workload(f"{RASTRIGIN} --method bees", "10^6 evaluations", 5),
    Workload(f"{RASTRIGIN} --method de", "10^6 evaluations", 5),
    Workload("optimize --function sphere --dim 30 --bounds=-10:10 --method bees --population 256 --iterations 100",
             "an iteration"),
]


def milliseconds(folder: pathlib.Path, workload: Workload, verify: bool) -> float:
    program, *words = workload.command.split()
    command = [str(folder / f"quadriga-{program}"), *words, "--repeat", str(workload.repeat), "--json"]
    done = subprocess.run(command + ["--verify"] * verify, capture_output=True, text=True)
    summary = json.loads(done.stdout or "{}")
    if done.returncode != 0 and not ("--max-iterations" in words and summary.get("status") == "iteration_limit"):
        raise SystemExit(f"{' '.join(command)}\n{done.stdout}{done.stderr}")
    return 1e3 * float(UNITS[workload.unit](summary))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bins", type=pathlib.Path, nargs="+", help="folders of programs, such as build/cuda/bin")
    parser.add_argument("--only", type=int, nargs="+", help="the numbers of some workloads, from 1")
    parser.add_argument("--verify", action=argparse.BooleanOptionalAction, default=True, help="check each result")
    arguments = parser.parse_args()
    first, *others = arguments.bins
    harness.print_row("", "`quadriga-`", f"{first}, in ms", *map(str, others))
    ratios = []
    for number in arguments.only or range(1, len(WORKLOADS) + 1):
        workload = WORKLOADS[number - 1]
        reference, *times = [milliseconds(folder, workload, arguments.verify) for folder in arguments.bins]
        ratios.append([time / reference for time in times])
        name = ", ".join(filter(None, [f"`{workload.command}`", workload.unit]))
        harness.print_row(str(number), name, f"{reference:.3g}", *[f"{ratio:.2f}" for ratio in ratios[-1]])
    columns = list(zip(*ratios))
    harness.print_row("", "Geometric mean", "", *[f"{statistics.geometric_mean(column):.2f}" for column in columns])
    harness.print_row("", "Largest", "", *[f"{max(column):.2f}" for column in columns])


if __name__ == "__main__":
    main()
