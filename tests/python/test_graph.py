import re

import numpy as np
import pytest
import quadriga
import scipy.sparse
import scipy.sparse.csgraph
from conftest import BIN
from problems import random_graph

A = random_graph()
EDGES = np.array(A.nonzero())
DISTANCE = scipy.sparse.csgraph.dijkstra(A, indices=0)

COMMANDS = [("bfs", {"source": 3}), ("sssp", {"source": 0, "target": 7}), ("pagerank", {"weighted": True}),
            ("degree", {"mode": "in"}),
            ("eigenvector", {}), ("katz", {}), ("closeness", {}), ("betweenness", {"sources": 9, "seed": 4}),
            ("components", {"strong": True}), ("communities", {}), ("cdlp", {}), ("triangles", {}), ("lcc", {}),
            ("kcore", {}),
            ("partition", {"parts": 3, "method": "range"}), ("convert", {}),
            ("convert", {"to": "csr", "index_bits": 64}),
            ("walk", {"length": 5, "walks": 2, "q": 0.5}), ("graph500", {"roots": 4})]


@pytest.fixture(scope="module")
def graph():
    return quadriga.Graph(A)


def test_every_command_is_a_method(launch):
    names = re.findall(r"^  (\w+) ", launch(BIN / "quadriga-graph", "--help").stdout, re.MULTILINE)
    assert set(names) == {name for name, _ in COMMANDS} | {"sample"}


@pytest.mark.parametrize("command, options", COMMANDS, ids=[name for name, _ in COMMANDS])
def test_the_result_is_the_programs(program, tmp_path, graph, command, options):
    scipy.sparse.save_npz(tmp_path / "a.npz", A)
    summary, datasets = program("graph", command, "a.npz", verify=True, **options)
    result = getattr(graph, command)(verify=True, **options)
    assert result.verified and set(summary) - set(result.summary) == {"peak_memory_bytes"}
    assert set(datasets) <= set(result.datasets)
    for name in set(datasets) - {"seconds"} - ({"parent"} if command == "bfs" else set()):
        assert result.datasets[name].dtype == datasets[name].dtype, name
        np.testing.assert_allclose(result.datasets[name], datasets[name], rtol=1e-9, err_msg=name)  # Sums in any order.


@pytest.mark.filterwarnings("ignore:Sparse")
def test_a_matrix_and_an_edge_index_of_each_library(library):
    for graph in (quadriga.Graph(library.sparse(A)),
                  quadriga.Graph(library.array(EDGES), library.array(A.data), vertices=60),
                  quadriga.Graph(A.tocsc(), like=library.array([0]))):
        distance = graph.sssp(0).distance
        assert library.owns(distance) and (graph.vertices, graph.edges, graph.directed) == (60, A.nnz, True)
        np.testing.assert_allclose(library.numpy(distance), DISTANCE, rtol=1e-14)


def test_other_forms_of_edges(tmp_path):
    np.savetxt(tmp_path / "edges.txt", np.c_[EDGES.T, A.data], "%d %d %.17g")
    for graph in (quadriga.Graph(EDGES.T, A.data), quadriga.Graph((EDGES[0], EDGES[1]), A.data),
                  quadriga.Graph(tmp_path / "edges.txt"),
                  quadriga.Graph(A.toarray(), format="adjacency-matrix"),
                  quadriga.Graph(list(zip(*EDGES.tolist())), A.data),
                  quadriga.Graph({"cost": A.data, "to": EDGES[1], "from": EDGES[0]})):
        np.testing.assert_allclose(graph.sssp(0).distance, DISTANCE, rtol=1e-14)


def test_ids_that_are_far_apart():
    result = quadriga.Graph([(10**15, 7), (7, 300)]).bfs(10**15)
    assert result.vertex_id.tolist() == [7, 300, 10**15] and result.depth.tolist() == [1, 2, 0]
    assert result.parent[:2].tolist() == [10**15, 7]


def test_a_data_frame_is_read_as_its_csv_is(program, tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"when": pandas.date_range("2020-01-01", periods=4),
                              "target": ["Oslo", "Bern", "Bern", "Zürich"],
                              "source": pandas.Categorical(["Rome", "Oslo", "Rome", "Bern"]),
                              "km": [2.0, 1.5, 9.0, 0.1]})
    frame.to_csv(tmp_path / "roads.csv", index=False)
    summary, datasets = program("graph", "sssp", "roads.csv", source="Rome", target="Zürich")
    result = quadriga.Graph(frame).sssp("Rome", "Zürich")
    assert result.summary["path"] == summary["path"] == ["Rome", "Oslo", "Bern", "Zürich"]
    assert result.vertex_name.tolist() == [name.decode() for name in datasets["vertex_name"]]
    assert result.distance.tolist() == datasets["distance"].tolist()
    assert quadriga.Graph(frame, weight_column="none").sssp("Rome").distance.max() == 2
    both = quadriga.Graph(frame, bipartite=True)
    assert both.vertices == 6 and "Oslo (target)" in both.vertex_name
    assert quadriga.Graph({"user": [0, 1], "film": [0, 0]}, bipartite=True).vertices == 3


def test_each_command_merges_repeats_by_its_own_rule():
    graph = quadriga.Graph(([0, 0, 1], [1, 1, 2]), [2.0, 5.0, 1.0])
    assert graph.duplicates == 1
    assert graph.sssp(0).distance.tolist() == [0, 2, 3]
    assert graph.degree(weighted=True, mode="out").degree.tolist() == [7, 1, 0]
    with pytest.raises(ValueError, match="--duplicates"):
        graph.convert()
    assert graph.sssp(0).distance.tolist() == [0, 2, 3]
    assert quadriga.Graph(([0, 0], [1, 1]), [2.0, 5.0], duplicates="max").convert().data.tolist() == [5]


def test_personalisation_in_each_form(graph):
    jumps = np.zeros(60)
    jumps[[4, 9]] = 0.5
    steps = (A != 0).multiply(1 / A.getnnz(axis=1)[:, None]).T.toarray()
    expected = np.linalg.solve(np.eye(60) - 0.85 * steps, 0.15 * jumps)
    for given in [4, 9], {9: 3, 4: 3}, jumps, jumps > 0, np.sign(jumps):
        np.testing.assert_allclose(graph.pagerank(personalize=given, tolerance=1e-12).score, expected, atol=1e-10)


def test_the_graph_shares_nothing_with_the_caller():
    matrix = A.copy()
    graph = quadriga.Graph(matrix)
    matrix.data[:], matrix.indices[:] = 0, -5
    for array in graph.convert(to="csr", index_bits=64).datasets.values():
        array[:] = -1
    np.testing.assert_allclose(graph.sssp(0).distance, DISTANCE, rtol=1e-14)


@pytest.mark.parametrize("work, message", [
    (lambda g: g.bfs(60), "--source: vertex 60 is not in matrix"), (lambda g: g.bfs(undirected=True), "not an option"),
    (lambda g: g.pagerank(damping=2), "--damping: 2 is too large"),
    (lambda g: g.pagerank(personalize=[99]), "vertex 99"),
    (lambda g: g.pagerank(personalize={1: -1}), "not negative"),
    (lambda g: g.pagerank(personalize=np.ones(3)), "3 weights for 60"),
    (lambda g: g.pagerank(personalize=["a"]), "holds names"), (lambda g: g.walk(walks=10**7, length=10**4), "memory"),
    (lambda g: quadriga.Graph(A[:5]), "square"), (lambda g: quadriga.Graph(-EDGES - 1), "edge 0 has the end -1"),
    (lambda g: quadriga.Graph(EDGES + 0.5), "whole numbers"), (lambda g: quadriga.Graph(EDGES, [1.0]), "1 items for"),
    (lambda g: quadriga.Graph(EDGES, vertices=5), "--vertices"),
    (lambda g: quadriga.Graph(np.zeros((2, 0))), "holds no edges"),
    (lambda g: quadriga.Graph(np.ones((4, 4))), "adjacency-matrix"),
    (lambda g: quadriga.Graph([[0, 1], [1, 2]]), "format="),
    (lambda g: quadriga.Graph("absent.csv"), "absent.csv: cannot be read"),
    (lambda g: quadriga.Graph(-A).sssp(0), "negative"),
    (lambda g: quadriga.Graph({"source": ["a", None], "target": ["b", "c"]}), "^edges"),
    (lambda g: quadriga.Graph({"source": [0], "target": [1], "cost": [1], "length": [2]}),
     "^edges.*could each be the weight")])
def test_bad_input(graph, work, message):
    with pytest.raises(ValueError, match=message):
        work(graph)
