"""Prints the model of strong scaling in docs/performance.md. It measures nothing: it joins times from one GPU with the
messages that docs/clusters.md lists, over an assumed network."""

import argparse
import dataclasses
import math
from collections.abc import Callable

import harness

RANKS = (8, 64, 256, 1024)
HOST_WAIT = 15e-6  # A rank waits for its GPU before each exchange or collective.


@dataclasses.dataclass(frozen=True)
class Step:
    """What one rank does: its share of the kernels, and its traffic."""

    kernels: float
    messages: float = 0
    sent: float = 0
    exchanges: int = 0
    collectives: float = 0
    reduced: float = 0

    def seconds(self, ranks: int, latency: float, bandwidth: float) -> float:
        waits = HOST_WAIT * (self.exchanges + self.collectives)
        hops = self.messages + self.collectives * math.log2(ranks)
        return self.kernels + waits + latency * hops + (self.sent + 2 * self.reduced) / bandwidth


def cg(ranks: int) -> Step:
    side = 1024
    return Step(887e-6 * (side / 256)**3 / ranks, 2, 2 * 8 * side**2, 1, 2 + 1 / 16)


def search(ranks: int) -> Step:
    """Four levels push, and claim few vertices. Three pull."""
    scale, pushes, pulls = 28, 4, 3
    return Step(0.92e-3 * 2**(scale - 24) / ranks, pushes * (ranks - 1), 0, pushes, 4 * pushes + 2 * pulls,
                pulls * 2**scale / 8)


def synthesis(ranks: int) -> Step:
    size = 8192
    return Step(25.5e-3 / ranks, ranks - 1, 16 * size**2 * (ranks - 1) / ranks**2, 1)


def evolution(ranks: int) -> Step:
    """The ranks share a panel of 256 members, and the host looks at the counts in each iteration."""
    population, variables = 2**24, 30
    return Step(population / 1.55e9 / ranks, collectives=3, reduced=256 * (24 + 16 * variables))


WORK: dict[str, Callable[[int], Step]] = {
    "A CG iteration, `gen:poisson3d:1024`": cg,
    "A search, Kronecker 28": search,
    "A synthesis, Gauss, lmax 8191": synthesis,
    "An iteration of `de`, 30-D Rastrigin, population 2^24": evolution,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=2e-6, help="seconds for each message")
    parser.add_argument("--bandwidth", type=float, default=25e9, help="bytes a second for each GPU")
    network = parser.parse_args()
    harness.print_row("Modelled ms (efficiency)", *(f"{ranks} GPUs" for ranks in RANKS))
    for name, work in WORK.items():
        times = [(work(n).kernels, work(n).seconds(n, network.latency, network.bandwidth)) for n in RANKS]
        harness.print_row(name, *(f"{1e3 * total:.2g} ({kernels / total:.0%})" for kernels, total in times))


if __name__ == "__main__":
    main()
