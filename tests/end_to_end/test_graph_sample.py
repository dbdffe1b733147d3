"""quadriga-graph sample against exact expectations."""

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse
from conftest import RANKS
from graph_support import matrix_of, save_matrix

pytest_plugins = ["graph_support"]


def chances(arcs, fanout, iterations):
    """LABOR's chance of each arc of a CSC matrix whose columns are the seeds, by root finding."""
    seeds = np.repeat(np.arange(arcs.shape[1]), np.diff(arcs.indptr))
    importance = arcs.data

    def factor(seed):
        weight, own = arcs.data[seeds == seed], importance[seeds == seed]
        if len(own) <= fanout:
            return 1 / own.min(initial=np.inf)
        target = weight @ weight + weight.sum()**2 * (1 / fanout - 1 / len(own))
        return scipy.optimize.brentq(
            lambda c: np.sum(weight**2 / np.minimum(1, c * own)) - target, 1e-9, 1 / own.min(), xtol=1e-15)

    for _ in range(iterations + 1):
        raised = np.array([factor(seed) for seed in range(arcs.shape[1])])[seeds] * importance
        largest = np.zeros(arcs.shape[0])
        np.maximum.at(largest, arcs.indices, raised)
        importance = largest[arcs.indices]
    return scipy.sparse.csc_matrix((np.minimum(raised, 1), arcs.indices, arcs.indptr), arcs.shape)


@pytest.mark.parametrize("method, sources, deviation", [("labor", 2273.3, 11.8), ("neighbor", 2387.6, 15)])
def test_a_layer_meets_its_exact_expectations(graph, data, known, write, method, sources, deviation):
    sources, deviation, edges = known(f"{method} layer", (sources, deviation, 4012))
    path = data / "graph/CA-GrQc.txt"
    seeds = write("seeds.txt", "\n".join(map(str, np.unique(np.loadtxt(path, dtype=int))[:1000])))
    layers = [graph("sample", path, "--undirected", "--fanout", 10, "--seeds", seeds, "--method", method,
                    "--seed", seed)["layers"][0] for seed in range(6)]
    # Four standard errors. In LABOR one run's deviation is below 50 arcs.
    assert np.mean([layer["vertices"] for layer in layers]) == pytest.approx(sources, abs=4 * deviation / 6**0.5)
    assert np.mean([layer["edges"] for layer in layers]) == pytest.approx(edges, abs=82 if method == "labor" else 0)


@pytest.mark.parametrize("iterations", [0, 2])
def test_weights_are_over_the_chances_that_scipy_finds(graph, write, load, ranks, iterations):
    graph("convert", "gen:kronecker:9", "-o", "graph.h5")
    arcs = matrix_of(load("graph.h5")).tocsc()[:, :100]
    result = graph("sample", "graph.h5", "--weighted", "--importance", iterations, "--fanout", 4, "--verify",
                   "--seeds", write("seeds.txt", "\n".join(map(str, range(100)))), "-o", "out.h5", ranks=ranks)
    src, dst, weight = (load()[f"batch_0/layer_0/{name}"] for name in ("src", "dst", "weight"))
    chance = chances(arcs, 4, iterations)
    expected = np.asarray(arcs[src, dst] / chance[src, dst]).ravel()
    expected *= np.bincount(dst)[dst] / np.bincount(dst, expected)[dst]
    assert result["verified"] and weight == pytest.approx(expected, rel=1e-9)
    shared = chance.max(axis=1).toarray()
    assert abs(result["layers"][0]["vertices"] - shared.sum()) < 4 * np.sum(shared * (1 - shared))**0.5


def test_importance_spares_sources(graph):
    runs = [graph("sample", "gen:kronecker:13", "--fanout", 5, "--batch-size", 2000, "--verify", *options)
            for options in (["--method", "neighbor"], [], ["--importance", 1], ["--importance", "converge"])]
    sources = [run["layers"][0]["vertices"] for run in runs]
    assert sources == sorted(sources, reverse=True) and all(run["verified"] for run in runs)


def test_a_sample_of_what_scipy_wrote(graph, tmp_path, load, ranks):
    matrix = scipy.sparse.random(300, 300, 0.06, "lil", random_state=1)
    matrix.setdiag(0)
    matrix = matrix.tocsr()
    matrix.eliminate_zeros()
    arcs, in_degree = matrix.tocoo(), np.bincount(matrix.indices)
    result = graph("sample", save_matrix(tmp_path / "scipy.h5", matrix), "--fanout", "4,-1", "--batch-size", 128,
                   "--shuffle", "--layer-dependency", "--importance", 0, "--method", "labor", "--verify",
                   "--repeat", 1, "-o", "out.h5", ranks=ranks)
    found = load()
    assert result["verified"] and result["batches"] == 3
    assert sorted(np.concatenate([found[f"batch_{batch}/seeds"] for batch in range(3)])) == list(range(300))
    totals = np.zeros((2, 2), int)
    for batch in range(3):
        seeds = found[f"batch_{batch}/seeds"]
        for layer in range(2):
            src, dst, weight, ids = (found[f"batch_{batch}/layer_{layer}/{name}"]
                                     for name in ("src", "dst", "weight", "edge_id"))
            assert np.array_equal(arcs.row[ids], src) and np.array_equal(arcs.col[ids], dst)
            assert np.isin(dst, seeds).all() and np.array_equal(weight, np.ones(len(src)))
            assert layer == 0 or len(src) == in_degree[seeds].sum()
            nodes, index = (found[f"batch_{batch}/layer_{layer}/{name}"] for name in ("nodes", "edge_index"))
            assert np.array_equal(nodes, np.r_[seeds, np.setdiff1d(src, seeds)])
            assert np.array_equal(nodes[index], [src, dst])
            seeds = nodes
            totals[layer] += len(np.unique(src)), len(src)
    assert [[layer["vertices"], layer["edges"]] for layer in result["layers"]] == totals.tolist()


@pytest.mark.parametrize("method, recorded", [("labor", (4717, 115424510344)), ("neighbor", (5180, 139781670191))])
def test_one_seed_gives_one_sample_on_every_back_end(graph, load, ranks, method, recorded):
    graph("sample", "gen:kronecker:10", "--fanout", "3,2", "--batch-size", 400, "--shuffle", "-o", "out.h5",
          "--method", method, ranks=ranks)
    ids = np.concatenate([value for key, value in sorted(load().items()) if key.endswith("edge_id")])
    # Recorded from a verified run with OpenMP on one rank.
    assert (len(ids), int(ids @ np.arange(len(ids)))) == recorded


@pytest.mark.parametrize("seeds, src", [("8\n8\n", [1, 3]), ("1\n", []), ("", [])])
def test_repeated_seeds_seeds_without_in_arcs_and_no_seeds(graph, write, load, seeds, src):
    result = graph("sample", write("arcs.txt", "1 8\n3 8\n8 9\n"), "--seeds", write("seeds.txt", seeds), "--fanout", 5,
                   "-o", "out.h5", ranks=3)
    assert load()["batch_0/layer_0/src"].tolist() == src and result["layers"][0]["edges"] == len(src)
    assert any("no seeds" in note for note in result["notes"]) == (seeds == "")


def test_batches_of_edges_have_true_negatives_and_hide_their_answers(graph, write, load, ranks):
    graph("convert", "gen:kronecker:7", "-o", "graph.h5")
    arcs = matrix_of(load("graph.h5"))
    listed = np.c_[arcs.nonzero()][::41][:25]
    path = write("pairs.csv", "source,target\n" + "".join(f"{a},{b}\n" for a, b in listed))
    result = graph("sample", "graph.h5", "--edge-seeds", path, "--negatives", 3, "--batch-size", 10, "--fanout", "-1,2",
                   "--verify", "-o", "out.h5", ranks=ranks)
    found = load()
    assert result["verified"] and (result["batches"], result["seed_edges"]) == (3, 25)
    for batch in range(3):
        seeds, index, label = (found[f"batch_{batch}/{name}"] for name in ("seeds", "edge_label_index", "edge_label"))
        pairs, own = seeds[index].T, listed[10 * batch:10 * batch + 10]
        assert np.array_equal(seeds, np.unique(pairs)) and np.array_equal(pairs[label == 1], own)
        assert np.array_equal(pairs[label == 0, 0], own[:, 0].repeat(3)) and arcs[tuple(pairs[label == 0].T)].sum() == 0
        kept = set(zip(found[f"batch_{batch}/layer_0/src"], found[f"batch_{batch}/layer_0/dst"]))
        hidden = {(a, b) for a, b in own} | {(b, a) for a, b in own}
        assert kept == {(a, b) for a, b in zip(*arcs.nonzero()) if b in seeds} - hidden


@pytest.mark.parametrize("text", ["Ann Lee\ncy\n", "name\nAnn Lee\ncy\n", "Seeds\nyear;node\n1;Ann Lee\n2;cy\n",
                                  "True\nFalse\nTrue\n"], ids=["bare", "header", "table", "mask"])
def test_seeds_by_name(graph, write, load, text):
    graph("sample", write("edges.csv", "Ann Lee,bo\nbo,cy\n"), "--seeds", write("seeds.csv", text), "-o", "out.h5",
          ranks=RANKS[len(text) % len(RANKS)])
    assert load()["vertex_name"][load()["batch_0/seeds"]].tolist() == [b"Ann Lee", b"cy"]


def test_a_longer_epoch_takes_no_more_memory(graph, write):
    peaks = [graph("sample", "gen:kronecker:13", "--fanout", "10,10", "--batch-size", 16, "-o", "out.h5", "--seeds",
                   write("seeds.txt", "\n".join(map(str, range(count)))))["peak_memory_bytes"]
             for count in (2000, 8000)]
    assert peaks[1] < 1.25 * peaks[0]
