"""Random graphs in each text format, and in the layout of LDBC's Graphalytics. SciPy gives the results."""

import csv
import dataclasses

import numpy as np
import scipy.sparse as sparse
from scipy.sparse import csgraph


@dataclasses.dataclass
class Graph:
    ids: np.ndarray
    listed: list  # Each (source id, target id, weight) as a file has it, loops and repeats included.
    directed: bool
    weighted: bool

    def __post_init__(self):
        """`arcs` has no loops, and of repeats the lightest."""
        lightest = {}
        for source, target, weight in self.listed:
            for arc in [(source, target)] if self.directed else [(source, target), (target, source)]:
                if source != target:
                    lightest[arc] = min(weight, lightest.get(arc, weight))
        ends = np.searchsorted(self.ids, list(lightest))
        self.arcs = sparse.csr_matrix((list(lightest.values()), tuple(ends.T)), (len(self.ids),) * 2, float)
        self.pattern = self.arcs.sign()
        self.degrees = self.pattern.getnnz(axis=1)

    def lines(self, form="{} {}", separator=" "):
        return [(form + separator + "{}" if self.weighted else form).format(*edge) for edge in self.listed]

    def depths(self, source):
        return csgraph.dijkstra(self.pattern, indices=source)

    def pagerank(self, iterations):
        score = np.full(len(self.ids), 1 / len(self.ids))
        for _ in range(iterations):
            spread = (0.15 + 0.85 * score[self.degrees == 0].sum()) / len(score)
            score = spread + 0.85 * (self.pattern.T @ (score / np.maximum(self.degrees, 1)))
        return score

    def components(self):
        """The smallest id in each vertex's."""
        labels = csgraph.connected_components(self.pattern, connection="weak")[1]
        return self.ids[np.unique(labels, return_index=True)[1][labels]]

    def communities(self, iterations):
        votes, labels = (self.pattern + self.pattern.T).toarray(), self.ids
        for _ in range(iterations):
            labels = np.array([np.bincount(labels, row).argmax() if row.any() else own
                               for row, own in zip(votes, labels)])
        return labels

    def clustering(self):
        neighbours = (self.pattern + self.pattern.T).sign()
        count = neighbours.getnnz(axis=1)
        return (neighbours @ self.pattern).multiply(neighbours).sum(axis=1).A1 / np.maximum(count * (count - 1), 1)


def random_graph(random, vertices, edges, directed, weighted, *, reach=None, id_step=None, simple=False):
    """With `reach`, edges are short and paths long. With `id_step`, ids have gaps, and only those in edges count."""
    sources = (vertices * random.random(edges) ** (1 if reach else 1.5)).astype(int)
    targets = (sources + random.integers(reach or vertices, size=edges)) % vertices
    ends = np.c_[sources, targets] * (id_step or 1) + (0 if id_step else 1)
    if simple:
        ends = ends[sources != targets]
        ends = random.permutation(np.unique(ends if directed else np.sort(ends)[:, ::-1], axis=0))
    weights = random.integers(1, 50, len(ends)) if weighted else np.ones(len(ends), int)
    ids = np.unique(ends) if id_step else np.arange(1, vertices + 1)
    return Graph(ids, [tuple(edge) for edge in np.c_[ends, weights].tolist()], directed, weighted)


def matrix_market(graph):
    kind = f"{'integer' if graph.weighted else 'pattern'} {'general' if graph.directed else 'symmetric'}"
    size = len(graph.ids)
    return [f"%%MatrixMarket matrix coordinate {kind}", *["% A long header."] * 100,
            f"{size} {size} {len(graph.listed)}", *graph.lines()]


def metis(graph):
    form = "{} {:.0f} " if graph.weighted else "{} "
    return [f"{len(graph.ids)} {graph.arcs.nnz // 2} {int(graph.weighted)}",
            *["".join(map(form.format, row.indices + 1, row.data)) for row in graph.arcs]]


def dimacs(graph):
    return ["c Roads", f"p sp {len(graph.ids)} {len(graph.listed)}", *graph.lines("a {} {}")]


def snap(graph):
    return [line + "\r" for line in ["# A network", "# FromNodeId\tToNodeId", *graph.lines("{}\t{}", "\t")]]


def write_lines(path, lines):
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())


def reference(name, graph):
    source = graph.degrees.argmax()
    depths, distances = graph.depths(source), csgraph.dijkstra(graph.arcs, indices=source)
    reached = np.isfinite(depths)
    sizes = np.unique(graph.components(), return_counts=True)[1]
    simple = (graph.pattern + graph.pattern.T).sign()
    score = graph.pagerank(250)
    return {"file": name, "directed": int(graph.directed), "weighted": int(graph.weighted), "vertices": len(graph.ids),
            "edges_dedup_noloops": graph.arcs.nnz // (1 if graph.directed else 2), "stored_arcs": graph.arcs.nnz,
            "source": graph.ids[source], "bfs_reached": reached.sum(),
            "bfs_frontiers": " ".join(map(str, np.bincount(depths[reached].astype(int)))), "wcc_count": len(sizes),
            "wcc_largest": sizes.max(), "triangles": int((simple @ simple).multiply(simple).sum()) // 6,
            "pr_top_vertex": graph.ids[score.argmax()], "pr_top_score": score.max(),
            "pr_second_score": np.sort(score)[-2], "sssp_max": distances[reached].max(),
            "sssp_sum": distances[reached].sum()}


def write_ldbc(stem, graph, source, rounds, outputs):
    """`rounds` are PageRank's and label propagation's. `outputs` maps an algorithm to the file of its result."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    write_lines(stem.with_suffix(".v"), graph.ids)
    write_lines(stem.with_suffix(".e"), graph.lines())
    results = {"bfs": np.minimum(graph.depths(source - 1), 2.0**63), "pr": graph.pagerank(rounds[0]),
               "sssp": csgraph.dijkstra(graph.arcs, indices=source - 1), "wcc": graph.components(),
               "cdlp": graph.communities(rounds[1]), "lcc": graph.clustering()}
    for algorithm, name in outputs.items():
        write_lines(stem.parent / name, map("{} {}".format, graph.ids, results[algorithm]))


def sampled_layer(graph, seeds, fanout):
    """The mean and deviation of the number of sources under each method, and the mean number of arcs."""
    chances = sparse.diags(np.minimum(1, fanout / np.maximum(graph.degrees[:seeds], 1))) @ graph.pattern[:seeds]
    chances = chances.toarray()
    return {f"{method} layer": [p.sum(), np.sqrt(p @ (1 - p)), round(chances.sum())]
            for method, p in [("labor", chances.max(axis=0)), ("neighbor", 1 - np.prod(1 - chances, axis=0))]}


def write(folder):
    random = np.random.default_rng(2)
    files = {
        "club.mtx": (matrix_market, random_graph(random, 34, 80, False, False, simple=True)),
        "dense.mtx": (matrix_market, random_graph(random, 40, 400, False, True, simple=True)),
        "trade.mtx": (matrix_market, random_graph(random, 24, 80, True, True, simple=True)),
        "club.graph": (metis, random_graph(random, 34, 80, False, False)),
        "novel.graph": (metis, random_graph(random, 77, 250, False, True)),
        "grid.graph": (metis, random_graph(random, 1000, 3000, False, False, reach=12)),
        "repeats.csv": (Graph.lines, random_graph(random, 34, 160, False, True, id_step=1)),
        "mail.csv": (Graph.lines, random_graph(random, 500, 9000, True, True, id_step=1)),
        "papers.cites": (Graph.lines, random_graph(random, 2500, 5000, True, False, id_step=431)),
        "peers.txt": (snap, random_graph(random, 4000, 9000, True, False, id_step=1)),
        "CA-GrQc.txt": (snap, random_graph(random, 5000, 14000, False, False, id_step=5)),
        "streets.gr": (dimacs, random_graph(random, 2000, 5000, False, True, reach=20)),
        "one-way.gr": (dimacs, random_graph(random, 2000, 8000, True, True, reach=20)),
    }
    rows = []
    for name, (form, graph) in files.items():
        write_lines(folder / name, form(graph))
        rows.append(reference(name, graph))

    algorithms = ["bfs", "sssp", "pr", "wcc", "cdlp", "lcc"]
    for directed, short, long in (True, "dir", "directed"), (False, "undir", "undirected"):
        graph, name = random_graph(random, 12, 24, directed, True, simple=True), f"example-{long}"
        write_ldbc(folder / "ldbc/example" / name, graph, 1 if directed else 2, (2, 2),
                   {algorithm: f"{name}-{algorithm.upper()}" for algorithm in algorithms})
        rows.append(reference(f"ldbc/example/{name}.e", graph))
        for algorithm in algorithms:
            edges = 45 if algorithm == "wcc" else 150
            graph = random_graph(random, 50, edges, directed, algorithm == "sssp", simple=True)
            write_ldbc(folder / f"ldbc/{algorithm}/{short}-input", graph, 1, (14 if directed else 26, 5),
                       {algorithm: f"{short}-output"})
    with open(folder / "reference.csv", "w", newline="") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)

    (folder / "asoiaf-all-edges.csv").write_bytes(
        b"Source,Target,Type,id,weight\rAnn-Ash,Bo-Birch,Undirected,0,3\rBo-Birch,Cy-Cedar,Undirected,1,14\r")
    write_lines(folder / "football.gml", [
        'Creator "A test"', "graph", "[", "  directed 0",
        *[f'  node\n  [\n    id {i}\n    label "Team{i}"\n  ]' for i in range(2)],
        "  edge\n  [\n    source 0\n    target 1\n  ]", "]"])
    return sampled_layer(files["CA-GrQc.txt"][1], 1000, 10)
