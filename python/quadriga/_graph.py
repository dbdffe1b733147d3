"""quadriga-graph."""

from typing import Any

import numpy as np

from . import _native
from ._arrays import NUMPY, Array, library_of
from ._call import Call, Comm, is_file, with_options
from ._edges import add_edges, add_vertices
from ._matrices import as_sparse
from ._result import Result
from ._sampling import Batches

Vertex = int | str | None
"""An id or a name."""


class Graph:
    """A graph that is read and built once, and stays on the device. Each command of quadriga-graph is a method.

    A result has a value for each vertex, in the order of `vertex_id`. Values that are vertices are ids. Where the
    vertices have names, those are `vertex_name`, and an id is a place in that.

    The attributes `vertices`, `edges`, `directed`, `self_loops`, `duplicates` and `notes` say what was read.
    """

    vertices: int
    edges: int
    directed: bool
    self_loops: int
    duplicates: int
    notes: list[str]
    vertex_id: Array
    vertex_name: Array | None

    @with_options("graph", "open")
    def __init__(self, graph: Any, weights: Array | None = None, *, comm: Comm = None, local: bool = False,
                 like: Array | None = None, **options: Any) -> None:
        """Reads a graph, and builds it.

        graph: A square sparse matrix, whose entry (i, j) is an arc from i to j; an edge_index with two rows; a pair
            (sources, targets); a data frame or a dictionary of columns; or a file or generator. Of edges, the vertices
            are those that occur, unless `vertices` says how many there are.
        weights: One for each edge of an edge_index or a pair.
        comm: An mpi4py communicator, whose ranks share the work. Each gives and gets the whole of every array.
        local: Each rank gives its own rows or any of the edges, and gets the values of its own `vertex_id`.
        like: An array of the kind and on the device that results are to be. By default they are as the graph is.
        """
        call = Call(comm, local, like)

        def fill() -> None:
            matrix = as_sparse(graph)
            if weights is not None and (matrix is not None or is_file(graph)):
                raise ValueError("weights: a matrix or a file has its own")
            if matrix is not None:
                matrix.add_to(call, "matrix", "float64")
            elif not is_file(graph):
                add_edges(call, "edges", graph, weights, options)
            call.set({**options, "graph": graph if is_file(graph) else "edges" if matrix is None else "matrix"})

        self._task = _native.Task("graph")
        answer = call.run(self._task, "open", fill)
        self._comm, self._local, self._library = comm, local, call.library
        found = call.result(answer)
        for name in "vertices", "edges", "directed", "self_loops", "duplicates", "notes", "vertex_id":
            setattr(self, name, getattr(found, name))
        names = answer.texts().get("vertex_name")
        self.vertex_name = None if names is None else np.array(names, object)

    def __repr__(self) -> str:
        kind = "Directed" if self.directed else "Undirected"
        return f"<{kind} graph of {self.vertices} vertices and {self.edges} edges>"

    def _run(self, command: str, options: dict[str, Any], on_host: tuple[str, ...] = ()) -> Result:
        call = Call(self._comm, self._local, self._library)

        def fill() -> None:
            if command == "pagerank" and options.get("personalize") is not None:
                add_vertices(call, "personalize", options.pop("personalize"), self.vertex_id)
            call.set(options)

        result = call.result(call.run(self._task, command, fill), on_host, 4)
        result.datasets["vertex_id"] = self.vertex_id
        if self.vertex_name is not None:
            result.datasets["vertex_name"] = self.vertex_name
        return result

    @with_options("graph", "bfs", but="source")
    def bfs(self, source: Vertex = None, **options: Any) -> Result:
        """Breadth-first search: `depth` and `parent`. By default the source is the vertex of highest degree."""
        return self._run("bfs", {"source": source, **options})

    @with_options("graph", "sssp", but="source target")
    def sssp(self, source: Vertex = None, target: Vertex = None, **options: Any) -> Result:
        """Shortest paths by the weights: `distance` and `parent`, and with a target its `path`."""
        return self._run("sssp", {"source": source, "target": target, **options})

    @with_options("graph", "pagerank", but="personalize")
    def pagerank(self, **options: Any) -> Result:
        """PageRank: `score`.

        personalize: The vertices that jumps lead to: ids, names, a mask, a dictionary of weights, or an array of real
            numbers with a weight for every vertex.
        """
        return self._run("pagerank", options)

    @with_options("graph", "degree")
    def degree(self, **options: Any) -> Result:
        """The `degree` of each vertex, or the sum of its weights."""
        return self._run("degree", options)

    @with_options("graph", "eigenvector")
    def eigenvector(self, **options: Any) -> Result:
        """Eigenvector `centrality`."""
        return self._run("eigenvector", options)

    @with_options("graph", "katz")
    def katz(self, **options: Any) -> Result:
        """Katz `centrality`."""
        return self._run("katz", options)

    @with_options("graph", "closeness")
    def closeness(self, **options: Any) -> Result:
        """Closeness `centrality`."""
        return self._run("closeness", options)

    @with_options("graph", "betweenness")
    def betweenness(self, **options: Any) -> Result:
        """Betweenness `centrality`."""
        return self._run("betweenness", options)

    @with_options("graph", "components")
    def components(self, **options: Any) -> Result:
        """Connected components: each vertex's `component`, by its smallest id."""
        return self._run("components", options)

    @with_options("graph", "communities")
    def communities(self, **options: Any) -> Result:
        """Leiden or Louvain: each vertex's `community`, by its smallest id, and the `modularity`."""
        return self._run("communities", options)

    @with_options("graph", "cdlp")
    def cdlp(self, **options: Any) -> Result:
        """Communities by label propagation: `label`."""
        return self._run("cdlp", options)

    @with_options("graph", "triangles")
    def triangles(self, **options: Any) -> Result:
        """The `triangles` at each vertex. Their number in all is summary["triangles"]."""
        return self._run("triangles", options)

    @with_options("graph", "lcc")
    def lcc(self, **options: Any) -> Result:
        """The local clustering coefficient, `lcc`."""
        return self._run("lcc", options)

    @with_options("graph", "kcore")
    def kcore(self, **options: Any) -> Result:
        """The `core` number of each vertex."""
        return self._run("kcore", options)

    @with_options("graph", "partition")
    def partition(self, **options: Any) -> Result:
        """Each vertex's `part`, and the `edge_cut`."""
        return self._run("partition", options)

    @with_options("graph", "convert")
    def convert(self, **options: Any) -> Result:
        """The graph as a sparse matrix: `row` and `col`, or `indptr` and `indices`, and with weights `data`."""
        return self._run("convert", options)

    @with_options("graph", "walk")
    def walk(self, **options: Any) -> Result:
        """Random `walks`, with a row of ids for each. Every rank gets them all."""
        return self._run("walk", options)

    @with_options("graph", "graph500")
    def graph500(self, **options: Any) -> Result:
        """The Graph500 benchmark: `harmonic_mean_teps`, and each search's `root`, `seconds` and `edges`."""
        return self._run("graph500", options, ("seconds", "edges"))

    @with_options("graph", "sample", but="seeds edge_seeds")
    def sample(self, seeds: Any = None, *, edge_seeds: Any = None, like: Array | None = None,
               **options: Any) -> Batches:
        """Mini-batches for a graph neural network. The next are sampled while the caller works on the last.

        seeds: Ids, names or a mask. By default they are all vertices.
        edge_seeds: Edges to sample for instead, for link prediction, in any form that a graph may have but a matrix.
        like: An array of the kind and on the device that batches are to be. By default they are as the seeds are, or
            else as the graph is.
        """
        if like is None:
            given = library_of(seeds if edge_seeds is None else edge_seeds)
            like = self._library if given is NUMPY else given

        def start(epoch: int) -> tuple[Call, _native.Answer]:
            call = Call(self._comm, self._local, like)

            def fill() -> None:
                call.set({**options, "seed": int(options.get("seed") or 0) + epoch} if epoch else options)
                if seeds is not None:
                    add_vertices(call, "seeds", seeds)
                if edge_seeds is not None:
                    call.set({"edge_seeds": edge_seeds if is_file(edge_seeds) else "edge_seeds"})
                if edge_seeds is not None and not is_file(edge_seeds):
                    add_edges(call, "edge_seeds", edge_seeds)

            return call, call.run(self._task, "sample", fill)

        return Batches(start)
