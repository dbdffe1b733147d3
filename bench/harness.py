"""What the benchmarks of whole programs share: running a program, timing a peer, and printing a table."""

import argparse
import importlib
import importlib.util
import json
import pathlib
import statistics
import subprocess
import time
from collections.abc import Callable
from typing import Any


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("bin", type=pathlib.Path, help="the folder of the programs, such as build/cuda/bin")
    parser.add_argument("--repeat", type=int, default=3, help="timed runs after the warm-up")
    return parser.parse_args()


def run(arguments: argparse.Namespace, program: str, *words: object) -> dict[str, Any]:
    """Runs a program on one rank with --repeat and --verify, and returns its summary. A wrong result is an error."""
    command = [arguments.bin / program, *words, "--repeat", arguments.repeat, "--verify", "--json"]
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    summary: dict[str, Any] = json.loads(done.stdout)
    return summary


def installed(module: str) -> Any:
    """The module of a peer, or None if it is not installed."""
    return importlib.import_module(module) if importlib.util.find_spec(module.split(".")[0]) else None


def median_seconds(work: Callable[[], object], wait: Callable[[], object], repeat: int) -> float:
    """Times a peer as --repeat times a program. `wait` returns once the device is idle."""
    seconds = []
    for _ in range(1 + repeat):
        wait()
        start = time.perf_counter()
        work()
        wait()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
