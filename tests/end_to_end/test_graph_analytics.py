"""The summaries and files of quadriga-graph's analytics. The library's tests run every reference graph."""

import numpy as np
import pytest
import scipy.sparse.csgraph
from graph_support import matrix_of

pytest_plugins = ["graph_support"]

BIG = 2**40


def test_a_square_with_a_diagonal_and_a_tail_in_the_files_own_ids(graph, write, load, ranks):
    path = write("kite.csv",
                 f"source,target,weight\n5,900,1\n900,{BIG},2\n{BIG},7,4\n7,5,0.5\n5,{BIG},8\n7,8,1\n3,3,1\n")

    def run(command, dataset, *options):
        result = graph(command, path, "--undirected", "--verify", "--repeat", 1, "-o", "out.h5", *options, ranks=ranks)
        assert result["verified"] and load()["vertex_id"].tolist() == [3, 5, 7, 8, 900, BIG]
        return result, load()[dataset].tolist()

    result, distance = run("sssp", "distance", "--source", BIG)
    assert (result["reached"], result["max_distance"], distance) == (5, 4.5, [np.inf, 3, 3.5, 4.5, 2, 0])
    result, component = run("components", "component")
    assert (result["components"], result["largest"], component) == (2, 5, [3, 5, 5, 5, 5, 5])
    result, triangles = run("triangles", "triangles")
    assert (result["triangles"], triangles) == (2, [0, 2, 1, 0, 1, 2])
    assert run("lcc", "lcc")[1] == [0, 2 / 3, 1 / 3, 0, 1, 2 / 3]
    result, label = run("cdlp", "label", "--iterations", 1)
    assert (result["communities"], label) == (3, [3, 7, 5, 7, 5, 5])
    result, core = run("kcore", "core")
    assert (result["max_core"], core) == (2, [0, 2, 2, 1, 2, 2])
    result, centrality = run("betweenness", "centrality")
    assert (result["top"][0], centrality) == ({"vertex": 7, "score": 3}, [0, 1, 3, 0, 0, 1])


def test_pagerank_solves_its_equation(graph, load, ranks):
    graph("convert", "gen:kronecker:8", "-o", "graph.h5")
    result = graph("pagerank", "graph.h5", "--weighted", "--damping", 0.6, "--tolerance", 1e-13, "--verify",
                   "-o", "out.h5", ranks=ranks)
    weights = matrix_of(load("graph.h5")).toarray()
    weights[weights.sum(axis=1) == 0] = 1
    expected = np.linalg.solve(np.eye(256) - 0.6 * (weights / weights.sum(axis=1)[:, None]).T, np.full(256, 0.4 / 256))
    assert result["verified"] and np.abs(load()["score"] - expected).sum() < 1e-12
    assert [item["vertex"] for item in result["top"]] == np.argsort(-expected)[:10].tolist()
    assert [item["score"] for item in result["top"]] == pytest.approx(np.sort(expected)[:-11:-1])


def test_pagerank_runs_exactly_as_many_iterations_as_asked(graph, write, load):
    assert graph("pagerank", write("arc.txt", "1 2\n"), "--iterations", 1, "-o", "out.h5")["iterations"] == 1
    assert load()["score"] == pytest.approx([0.075 + 0.85 / 4, 0.075 + 0.85 * 3 / 4])


@pytest.mark.parametrize("name", ["gen:kronecker:12", "gen:grid:50"])
def test_distances_are_scipys(graph, load, name):
    graph("convert", name, "-o", "graph.h5")
    result = graph("sssp", name, "-o", "out.h5")
    expected = scipy.sparse.csgraph.dijkstra(matrix_of(load("graph.h5")), indices=result["source"])
    assert np.array_equal(load()["distance"], expected)


def test_sampled_betweenness_is_scaled_and_names_its_sources(graph, write, load):
    path = write("star.txt", "".join(f"100 {leaf}\n" for leaf in range(9)))
    assert graph("betweenness", path, "--undirected", "--sources", 4, "-o", "out.h5", ranks=3)["sources"] == 4
    assert len(set(load()["sources"])) == 4 and load()["centrality"].tolist() == [0] * 9 + [36]


def test_a_lone_source_is_said_to_have_no_score(graph):
    assert "no estimate of its own" in graph("betweenness", "gen:grid:3", "--sources", 1)["notes"][0]
    assert graph("betweenness", "gen:grid:3", "--sources", 2)["notes"] == []


def test_declared_vertices_are_components(graph, write, load):
    path = write("ten.mtx", "%%MatrixMarket matrix coordinate pattern general\n10 10 7\n"
                            "1 8\n2 6\n2 9\n3 8\n4 8\n8 8\n9 8\n")
    result = graph("components", path, "-o", "out.h5", ranks=3)
    assert (result["vertices"], result["components"]) == (10, 4)
    assert load()["component"].tolist() == [1, 1, 1, 1, 5, 1, 7, 1, 1, 10]


def test_a_triangle_with_a_self_loop_and_both_directions_listed(graph, write, load):
    path = write("triangle.txt", "1 2\n2 1\n2 3\n3 2\n3 1\n1 3\n2 2\n")
    for option, edges in ("--directed", 6), ("--undirected", 3):
        result = graph("triangles", path, option, "-o", "out.h5")
        assert (result["edges"], result["triangles"], load()["triangles"].tolist()) == (edges, 1, [1, 1, 1])


@pytest.mark.parametrize("command", ["sssp", "pagerank", "components", "lcc", "cdlp", "kcore", "betweenness"])
def test_one_vertex_on_three_ranks(graph, write, command):
    result = graph(command, write("loop.txt", "4 4\n"), "--verify", ranks=3)
    assert (result["vertices"], result["edges"], result["verified"]) == (1, 0, True)
