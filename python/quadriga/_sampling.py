"""The batches of `quadriga-graph sample`, as views of the arrays that python/binding/epoch.hpp describes."""

import concurrent.futures
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, Library
from ._call import Call


class Layer:
    """A bipartite graph from `nodes` to its targets, which are the first of them.

    nodes: Ids.
    edge_index: Two rows: the places in `nodes` of each arc's source and target.
    size: The numbers of nodes and of targets, as PyTorch Geometric's layers take them.
    """

    def __init__(self, library: Library, nodes: Array, targets: int, arcs: Array, weights: Array | None) -> None:
        self.nodes, self.edge_index, self.size = nodes, arcs[:2], (nodes.shape[0], targets)
        self._library, self._arcs, self._weights = library, arcs, weights

    @property
    def src(self) -> Array:
        """The id of each arc's source."""
        return self.nodes[self.edge_index[0]]

    @property
    def dst(self) -> Array:
        """The id of each arc's target."""
        return self.nodes[self.edge_index[1]]

    @property
    def edge_id(self) -> Array:
        """Each arc's place in the arrays that Graph.convert gives."""
        return self._arcs[2]

    @property
    def weight(self) -> Array:
        """Each arc's weight over its inclusion probability, scaled to a mean of 1 for each target."""
        return self._library.cast(self.edge_id >= 0, "float64") if self._weights is None else self._weights


class Batch:
    """The ids of the `seeds`, and the `layers` from the seeds outward, which are also `layer_0` and so on.

    A batch of edges has `edge_label_index`, the places in `seeds` of the ends of each pair, and `edge_label`.
    """

    def __init__(self, seeds: Array, layers: list[Layer]) -> None:
        self.seeds, self.layers = seeds, layers
        self.edge_label_index: Array | None = None
        self.edge_label: Array | None = None

    def __getattr__(self, name: str) -> Layer:
        if name.startswith("layer_") and name[6:].isdigit() and int(name[6:]) < len(self.layers):
            return self.layers[int(name[6:])]
        raise AttributeError(f"a batch has no {name!r}")


def _batches_of(group: dict[str, _native.Array], library: Library) -> list[Batch]:
    sizes = np.asarray(group.pop("sizes")).tolist()
    arrays = {name: library.receive(array) for name, array in group.items()}
    nodes, arcs, weights = arrays["nodes"], arrays["arcs"], arrays.get("weights")
    batches = []
    first_node = first_arc = first_pair = 0
    for seeds, pairs, *layer_sizes in sizes:
        targets, layers = seeds, []
        for count, kept in zip(layer_sizes[::2], layer_sizes[1::2]):
            layers.append(Layer(library, nodes[first_node:first_node + count], targets,
                                arcs[3 * first_arc:3 * (first_arc + kept)].reshape(3, kept),
                                None if weights is None else weights[first_arc:first_arc + kept]))
            targets, first_arc = count, first_arc + kept
        batch = Batch(nodes[first_node:first_node + seeds], layers)
        if "pairs" in arrays:
            batch.edge_label_index = arrays["pairs"][2 * first_pair:2 * (first_pair + pairs)].reshape(2, pairs)
            batch.edge_label = arrays["labels"][first_pair:first_pair + pairs]
        first_node, first_pair = first_node + targets, first_pair + pairs
        batches.append(batch)
    return batches


class Batches:
    """An epoch's batches, which are sampled as they are needed. Each further pass is the epoch of the next `seed`.

    Its length is their number, and its attributes are the keys of the summary.
    """

    def __init__(self, start: Callable[[int], tuple[Call, _native.Answer]]) -> None:
        self._start, self._passes = start, 0
        self._call, answer = start(0)
        self._first = answer.task()
        self.summary = self._call.result(answer, stacklevel=4).summary

    def __getattr__(self, name: str) -> Any:
        if name == "summary" or name not in self.summary:
            raise AttributeError(f"the batches have no {name!r}")
        return self.summary[name]

    def __len__(self) -> int:
        return int(self.summary["batches"])

    def __iter__(self) -> Iterator[Batch]:
        task = self._first if self._passes == 0 else self._start(self._passes)[1].task()
        self._first, self._passes = None, self._passes + 1
        assert task is not None
        return self._epoch(task)

    def _epoch(self, task: _native.Task) -> Iterator[Batch]:
        comm, library, left = self._call.comm, self._call.library, len(self)

        def sample() -> dict[str, _native.Array]:
            return Call(comm, like=library).run(task, "next").arrays()

        # Ranks that communicated in a second thread could meet each other's calls in different orders.
        with concurrent.futures.ThreadPoolExecutor(1, "quadriga-sampler") as pool:
            next_group: Callable[[], dict[str, _native.Array]] = sample
            while left > 0:
                batches = _batches_of(next_group(), library)
                left -= len(batches)
                if left > 0 and comm is None:
                    next_group = pool.submit(sample).result
                yield from batches
