"""Measures strong and weak scaling of the four programs, from one rank up to one for each of your GPUs."""

import argparse
import dataclasses
import json
import math
import pathlib
import shlex
import subprocess
from collections.abc import Callable
from typing import Any

import harness


@dataclasses.dataclass(frozen=True)
class Job:
    """`words` gives a command whose work is about `size` times what suits one GPU, and `work` what it then was."""

    name: str
    words: Callable[[float], str]
    work: Callable[[dict[str, Any]], Any]
    seconds: Callable[[dict[str, Any]], Any] = lambda summary: summary["seconds"]["compute"]


JOBS = [
    Job("100 iterations of CG",
        lambda size: f"solve gen:poisson3d:{round(384 * size**(1 / 3))} --method cg --max-iterations 100",
        lambda summary: summary["rows"] * summary["iterations"]),
    Job("A search", lambda size: f"graph graph500 gen:kronecker:{round(24 + math.log2(size))} --roots 16",
        lambda summary: summary["edges"], lambda summary: summary["median_seconds"]),
    Job("A synthesis of 8 maps", lambda size: f"sht synthesis gen:random:8 --lmax {round(4096 * size**(1 / 3)) - 1}",
        lambda summary: (summary["lmax"] + 1)**3),
    Job("Differential evolution",
        lambda size: "optimize --function rastrigin --dim 30 --method de --iterations 50 "
                     f"--population {max(256, round(2**22 * size))}", lambda summary: summary["evaluations"]),
]


def summary_of(launcher: str, folder: pathlib.Path, ranks: int, command: str) -> dict[str, Any]:
    """A solve may end at its iteration limit. Any other failure ends the benchmark."""
    program, *words = command.split()
    line = [*shlex.split(launcher), "-n", str(ranks), str(folder / f"quadriga-{program}"), *words, "--json"]
    done = subprocess.run(line, capture_output=True, text=True)
    summary: dict[str, Any] = json.loads(done.stdout or "{}")
    if done.returncode != 0 and summary.get("status") != "iteration_limit":
        raise SystemExit(f"{shlex.join(line)}\n{done.stdout}{done.stderr}")
    return summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=pathlib.Path, help="the folder of the programs, such as build/cuda/bin")
    parser.add_argument("ranks", type=int, nargs="+", help="the rank counts, such as 1 2 4 8")
    parser.add_argument("--launcher", default="mpirun", help="a command that takes -n, such as srun")
    parser.add_argument("--size", type=float, default=1, help="scales every problem; try 0.001 on CPUs")
    arguments = parser.parse_args()
    counts = sorted(arguments.ranks)
    harness.print_row("ms (efficiency)", "Scaling", *(f"On {ranks}" for ranks in counts))
    for job in JOBS:
        for kind in "strong", "weak":
            cells, first_rate = [], 0.0
            for ranks in counts:
                command = job.words(arguments.size * (ranks if kind == "weak" else counts[0]))
                summary = summary_of(arguments.launcher, arguments.bin, ranks, f"{command} --repeat 3")
                rate = job.work(summary) / job.seconds(summary) / ranks
                first_rate = first_rate or rate
                cells.append(f"{1e3 * job.seconds(summary):.3g} ({rate / first_rate:.0%})")
            harness.print_row(job.name, kind, *cells)


if __name__ == "__main__":
    main()
