import threading

import numpy as np
import pytest
import quadriga
import scipy.sparse
from problems import random_graph

A = random_graph(300, 4000)
SEEDS = np.arange(299, 20, -2)
PAIRS = np.array(A.nonzero())[:, ::37]


def datasets_of(batches):
    found = {}
    for number, batch in enumerate(batches):
        names = ["seeds"] + ["edge_label_index", "edge_label"] * (batch.edge_label is not None)
        found.update({f"batch_{number}/{name}": getattr(batch, name) for name in names})
        for k, layer in enumerate(batch.layers):
            assert getattr(batch, f"layer_{k}") is layer
            assert layer.size == (len(layer.nodes), len(batch.layers[k - 1].nodes if k else batch.seeds))
            found.update({f"batch_{number}/layer_{k}/{name}": getattr(layer, name)
                          for name in ("nodes", "edge_index", "src", "dst", "weight", "edge_id")})
    return found


@pytest.mark.parametrize("seeds, options", [
    ("seeds", {"fanout": [3, 2], "batch_size": 3, "shuffle": True, "seed": 5}),
    ("seeds", {"fanout": [4, -1, 1], "batch_size": 50, "weighted": True}), ("seeds", {"method": "neighbor"}),
    ("edge_seeds", {"fanout": [2], "batch_size": 7, "negatives": 2}), ("edge_seeds", {"negatives": 0})])
def test_the_batches_are_the_programs(program, tmp_path, seeds, options):
    given = SEEDS if seeds == "seeds" else PAIRS
    scipy.sparse.save_npz(tmp_path / "a.npz", A)
    np.save(tmp_path / "given.npy", given)
    summary, expected = program("graph", "sample", "a.npz", **{seeds: "given.npy"}, **options)
    batches = quadriga.Graph(A).sample(**{seeds: given}, **options, verify=True)
    assert len(batches) == summary["batches"] and batches.seeds == summary["seeds"] and batches.verified
    found = datasets_of(batches)
    assert found.keys() == expected.keys()
    for name, array in found.items():
        np.testing.assert_allclose(array, expected[name], rtol=1e-12, err_msg=name)


def test_batches_are_of_the_seeds_library(library):
    expected = datasets_of(quadriga.Graph(A).sample(np.sort(SEEDS), batch_size=16))
    found = datasets_of(quadriga.Graph(A).sample(library.array(np.isin(np.arange(300), SEEDS)), batch_size=16))
    for name, array in found.items():
        assert library.owns(array) and (library.numpy(array) == expected[name]).all()


def test_a_further_pass_is_the_epoch_of_the_next_seed():
    graph = quadriga.Graph(A)
    batches = graph.sample(batch_size=64, shuffle=True, seed=7)
    for seed in 7, 8:
        expected = [batch.seeds.tolist() for batch in graph.sample(batch_size=64, shuffle=True, seed=seed)]
        assert [batch.seeds.tolist() for batch in batches] == expected
    assert sorted(sum(expected, [])) == list(range(300))


def test_the_next_batches_are_sampled_by_a_thread_that_ends_with_the_loop():
    graph = quadriga.Graph(A)
    for _ in graph.sample(batch_size=2):
        assert any(thread.name.startswith("quadriga-sampler") for thread in threading.enumerate())
        assert graph.degree().degree.sum() == 2 * A.nnz
        break
    assert not any(thread.name.startswith("quadriga-sampler") for thread in threading.enumerate())


def test_names_as_seeds_and_no_seeds():
    graph = quadriga.Graph((["a", "b", "c"], ["b", "c", "a"]))
    (batch,) = graph.sample(["c"], fanout=[1])
    assert graph.vertex_name[batch.layer_0.nodes].tolist() == ["c", "b"]
    (batch,) = graph.sample([])
    assert batch.layer_1.edge_index.shape == (2, 0)
    for seeds, message in (["d"], "vertex 'd' is not in"), ([3], "vertex 3 is not in"), ([[0], [1]], "list"):
        with pytest.raises(ValueError, match=message):
            graph.sample(seeds)


def test_a_layer_of_pytorch_geometric_takes_them(torch, device):
    layers = pytest.importorskip("torch_geometric.nn")
    features, convolution = torch.randn(300, 8, device=device), layers.SAGEConv(8, 4).to(device)
    whole = convolution(features, torch.tensor(np.array(A.nonzero()), device=device).long())
    for batch in quadriga.Graph(A, like=features).sample(fanout=[-1], batch_size=32):
        layer = batch.layer_0
        x = features[layer.nodes]
        torch.testing.assert_close(convolution((x, x[:layer.size[1]]), layer.edge_index, layer.size),
                                   whole[batch.seeds])
