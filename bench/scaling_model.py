"""Prints the model of scaling in docs/performance.md. It measures no times: it joins those of one GPU with each rank's
traffic, over an assumed network. With --check, it compares that traffic with the programs' counters instead."""

import argparse
import dataclasses
import math
import pathlib
from collections.abc import Callable
from typing import Any

import harness
import scaling

HOST_WAIT = 15e-6  # A rank waits for its GPU before each exchange or collective.
MEMORY_BANDWIDTH = 2.5e12


@dataclasses.dataclass(frozen=True)
class Network:
    name: str
    latency: float
    bandwidth: float
    ranks: tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class Step:
    """What the busiest rank does: its share of one GPU's kernels, and what it adds to those."""

    kernels: float
    messages: float = 0
    sent: float = 0
    exchanges: int = 0
    collectives: float = 0
    reduced: float = 0
    packing: float = 0
    hidden: float = 0  # The kernels that overlap its messages.

    def seconds(self, ranks: int, network: Network) -> float:
        messages = max(0, network.latency * self.messages + self.sent / network.bandwidth - self.hidden)
        collectives = self.collectives * math.log2(ranks) * network.latency + 2 * self.reduced / network.bandwidth
        return self.kernels + self.packing + HOST_WAIT * (self.exchanges + self.collectives) + messages + collectives


def cg(side: float, ranks: int) -> Step:
    """The ranks are a power of two, and the boxes have the least surface. The SpMV is half of the kernels."""
    powers = range(ranks.bit_length())
    shapes = [(2**a, 2**b, ranks >> a + b) for a in powers for b in powers if a + b in powers]
    faces, neighbours = min((sum(min(n - 1, 2) * n for n in shape), sum(min(n - 1, 2) for n in shape))
                            for shape in shapes)
    kernels = 909e-6 * (side / 256)**3 / ranks
    return Step(kernels, neighbours, 8 * faces * side**2 / ranks, 1, 2, 16, hidden=kernels / 2)


def kronecker_vertices_hit(scale: int, arcs: float, low: float, high: float) -> float:
    """The distinct ends of random arcs, when a bit of an end is 0 or 1 with these chances."""
    return sum(-math.comb(scale, k) * math.expm1(-arcs * low**(scale - k) * high**k) for k in range(scale + 1))


def search(size: float, ranks: int) -> Step:
    """Three levels push, of which one leaves the vertex of highest degree. Two pull."""
    scale, pushes, pulls, others = round(size), 3, 2, (ranks - 1) / ranks
    claims = others * kronecker_vertices_hit(scale, 32 * 2**scale, 0.57, 0.19)
    halo = others * kronecker_vertices_hit(scale, 32 * 2**scale / ranks, 0.76, 0.24)
    return Step(0.88e-3 * 2**(scale - 24) / ranks, (pulls + 2) * (ranks - 1), 8 * claims + pulls * halo / 8,
                pushes + pulls, 4 * pushes + 2 * pulls + 2, 16 * pushes * ranks + 24 * (pushes + pulls),
                (pulls * 4 * halo + 100 * claims) / MEMORY_BANDWIDTH)


def synthesis(size: float, ranks: int) -> Step:
    return Step(25.5e-3 * (size / 8192)**3 / ranks, ranks - 1, 16 * size**2 * (ranks - 1) / ranks**2, 1)


def evolution(population: float, ranks: int) -> Step:
    """The ranks share a panel of 256 members in 30 variables."""
    return Step(population / 1.52e9 / ranks, collectives=4, reduced=256 * (24 + 16 * 30) + 288)


Model = Callable[[float, int], Step]
WORK: list[tuple[str, Model, Callable[[int], float]]] = [
    ("A CG iteration, `gen:poisson3d:1024`", cg, lambda ranks: 1024),
    ("The same with 384^3 rows for each GPU", cg, lambda ranks: 384 * math.pow(ranks, 1 / 3)),
    ("A search, Kronecker 28", search, lambda ranks: 28),
    ("A synthesis, Gauss, lmax 8191", synthesis, lambda ranks: 8192),
    ("An iteration of `de`, 30-D Rastrigin, population 2^24", evolution, lambda ranks: 2**24),
    ("The same with 2^21 members for each GPU", evolution, lambda ranks: 2**21 * ranks),
]

# A small problem of each kind, its size, and the option that sets how many steps it takes.
CHECKS: list[tuple[Model, float, str, str]] = [
    (cg, 48, "solve gen:poisson3d:48 --method cg", "--max-iterations"),
    (search, 17, "graph bfs gen:kronecker:17", ""),
    (synthesis, 512, "sht synthesis gen:random --lmax 511", ""),
    (evolution, 16384, "optimize --function rastrigin --dim 30 --method de --population 16384", "--iterations"),
]


def counted(arguments: argparse.Namespace, ranks: int, command: str, option: str) -> dict[str, Any]:
    """The traffic of one step."""
    def traffic(words: str) -> Any:
        return scaling.summary_of(arguments.launcher, arguments.check, ranks, words)["traffic"]

    if not option:
        return dict(traffic(command))
    fewer, more = traffic(f"{command} {option} 4"), traffic(f"{command} {option} 20")
    return {key: (more[key] - fewer[key]) / 16 for key in more}


def check(arguments: argparse.Namespace) -> None:
    harness.print_row("Counted (modelled)", "Ranks", "Messages", "Collectives", "Bytes")
    for model, size, command, option in CHECKS:
        for ranks in 4, 16, 64:
            step, traffic = model(size, ranks), counted(arguments, ranks, command, option)
            pairs = [(traffic["messages"], step.messages), (traffic["collectives"], step.collectives),
                     (traffic["bytes"] + traffic["collective_bytes"], step.sent + step.reduced)]
            harness.print_row(f"`{command}`", str(ranks), *(f"{found:.0f} ({model:.0f})" for found, model in pairs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=2e-6, help="seconds for each message")
    parser.add_argument("--bandwidth", type=float, default=25e9, help="bytes a second for each GPU, over the network")
    parser.add_argument("--nvlink", type=float, default=300e9, help="the same within a node")
    parser.add_argument("--check", type=pathlib.Path, metavar="BIN", help="a folder of programs, for CPUs if need be")
    parser.add_argument("--launcher", default="mpirun --oversubscribe", help="a command that takes -n")
    arguments = parser.parse_args()
    if arguments.check:
        return check(arguments)
    networks = [Network("NVLink", arguments.latency, arguments.nvlink, (8,)),
                Network("Network", arguments.latency, arguments.bandwidth, (8, 64, 1024))]
    harness.print_row("Modelled ms (efficiency)", "Over", *(f"{ranks} GPUs" for ranks in networks[-1].ranks))
    for name, model, size in WORK:
        for network in networks:
            steps = [(model(size(ranks), ranks), ranks) for ranks in network.ranks]
            times = [(step.kernels, step.seconds(ranks, network)) for step, ranks in steps]
            cells = [f"{1e3 * total:.2g} ({kernels / total:.0%})" for kernels, total in times]
            harness.print_row(name if network is networks[0] else "", network.name, *(cells + ["", ""])[:3])


if __name__ == "__main__":
    main()
