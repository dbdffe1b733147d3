"""quadriga-graph against the reference results, SciPy, and the cases on which other tools go wrong."""

import csv
import gzip
import pathlib

import h5py
import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.csgraph

ROOT = pathlib.Path(__file__).resolve().parents[2]


@pytest.fixture
def graph(run):
    return lambda *arguments, **options: run("graph", *arguments, **options)


@pytest.fixture
def write(tmp_path):
    def to_file(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return to_file


@pytest.fixture
def load(tmp_path):
    """load("out.h5") gives the datasets of a group by their paths in it, and its attributes under "@name"."""

    def from_file(name="out.h5", path="/"):
        with h5py.File(tmp_path / name) as file:
            items = {f"@{key}": value for key, value in file[path].attrs.items()}
            file[path].visititems(lambda key, item: items.update({key: item[()]} if hasattr(item, "dtype") else {}))
        return items

    return from_file


def matrix_of(items):
    if "indptr" in items:
        return scipy.sparse.csr_matrix((items["data"], items["indices"], items["indptr"]), items["@shape"])
    return scipy.sparse.csr_matrix((items["data"], (items["row"], items["col"])), items["@shape"])


def save_matrix(path, matrix):
    with h5py.File(path, "w") as file:
        group = file.create_group("adjacency")
        group.attrs["shape"] = matrix.shape
        for name in "indptr", "indices", "data":
            group[name] = getattr(matrix, name)
    return f"{path}:/adjacency"


def test_every_reference_row(graph, data, write, ranks):
    with open(data / "graph/reference.csv") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 15
    for row in rows:
        path = data / "graph" / row["file"]
        if path.name == "rome99-arcs-only.gr":
            path = write("rome.gr", "p sp 3353 8870\n" + path.read_text())
        says_so = path.suffix in (".mtx", ".graph") or row["directed"] == "1"
        options = [] if says_so else ["--undirected"]
        options += ["--source", row["source"]] if path.suffix == ".e" else []
        result = graph("bfs", path, "--verify", *options, ranks=ranks)
        found = [result[key] for key in ("vertices", "edges", "source", "reached", "directed", "verified")]
        keys = "vertices", "edges_dedup_noloops", "source", "bfs_reached", "directed"
        assert found == [int(row[key]) for key in keys] + [True], path
        assert " ".join(str(level["frontier"]) for level in result["levels"]) == row["bfs_frontiers"], path


def test_ldbc_depths(graph, data, write, load, ranks):
    folder = data / "graph/ldbc"
    cases = [(folder / f"example/example-{kind}.e", kind, source, folder / f"example/example-{kind}-BFS")
             for kind, source in (("directed", 1), ("undirected", 2))]
    for name, kind in ("dir", "directed"), ("undir", "undirected"):
        lists = [line.split() for line in (folder / f"bfs/{name}-input").read_text().splitlines()]
        write(f"{name}.v", "".join(f"{vertex}\n" for line in lists for vertex in line))
        edges = write(f"{name}.e", "".join(f"{line[0]} {target}\n" for line in lists for target in line[1:]))
        cases.append((edges, kind, 1, folder / f"bfs/{name}-output"))
    for path, kind, source, output in cases:
        graph("bfs", path, f"--{kind}", "--source", source, "-o", "out.h5", ranks=ranks)
        pairs = [map(int, line.split()) for line in output.read_text().splitlines()]
        found = load()
        assert dict(zip(found["vertex_id"], found["depth"])) == {v: -1 if d == 2**63 - 1 else d for v, d in pairs}


def test_results_are_in_the_files_own_ids(graph, tmp_path, load, ranks):
    (tmp_path / "ids.csv.gz").write_bytes(gzip.compress(f"from,to\n{2**40},900\n900,5\n{2**63 - 1},5\n".encode()))
    result = graph("bfs", "ids.csv.gz", "--source", 2**40, "-o", "out.h5", ranks=ranks)
    assert (result["vertices"], result["source"], result["reached"]) == (4, 2**40, 3)
    found = load()
    assert found["vertex_id"].tolist() == [5, 900, 2**40, 2**63 - 1]
    assert found["depth"].tolist() == [2, 1, 0, -1]
    assert found["parent"].tolist() == [900, 2**40, 2**40, -1]


@pytest.mark.parametrize("grid_size", [1, 7, 100000])
def test_any_launch_gives_the_depths_of_a_grid_and_is_traced(graph, load, grid_size):
    result = graph("bfs", "gen:grid:12", "--source", 0, "--grid-size", grid_size, "--block-size", 96, "--trace",
                   "--advance", "block", "--direction", "push", "--repeat", 2, "-o", "out.h5")
    assert load()["depth"].tolist() == [row + column for row in range(12) for column in range(12)]
    assert result["levels"][1] == {
        "frontier": 2, "edges": 6, "direction": "push", "grid_size": grid_size, "block_size": 96}
    assert len(result["levels"]) == 23
    assert f"level 1: frontier 2, edges 6, push, grid size {grid_size}," in result.stderr


def test_search_agrees_with_scipy_on_a_converted_kronecker_graph(graph, load, ranks):
    graph("convert", "gen:kronecker:12", "-o", "graph.h5")
    result = graph("bfs", "gen:kronecker:12", "--verify", "-o", "out.h5", ranks=ranks)
    matrix = matrix_of(load("graph.h5"))
    assert (result["vertices"], 2 * result["edges"], result["verified"]) == (4096, matrix.nnz, True)
    assert result["source"] == np.argmax(np.diff(matrix.indptr))
    depth = scipy.sparse.csgraph.shortest_path(matrix, unweighted=True, indices=result["source"])
    assert np.array_equal(load()["depth"], np.where(np.isinf(depth), -1, depth))


def test_conversion_there_and_back_with_empty_rows_and_a_huge_one(graph, tmp_path, load, ranks):
    rows = np.r_[np.full(8000, 4500), 3, 3, 8000]
    columns = np.r_[np.arange(4000), np.arange(5000, 9000), 0, 7, 1]
    matrix = scipy.sparse.csr_matrix((np.arange(1.0, 8004), (rows, columns)), (9000, 9000))
    source = save_matrix(tmp_path / "scipy.h5", matrix)
    bits = 32 if ranks < 3 else 64
    assert graph("convert", source, "--index-bits", bits, "--verify", "-o", "out.h5:/coo", ranks=ranks)["verified"]
    back = graph("convert", "out.h5:/coo", "--to", "csr", "--index-bits", 96 - bits, "--verify", "--repeat", 2,
                 "-o", "back.h5", ranks=ranks)
    assert back["verified"]
    coo, csr = load(path="/coo"), load("back.h5")
    assert np.array_equal(coo["row"], matrix.tocoo().row) and np.array_equal(coo["col"], matrix.indices)
    assert np.array_equal(csr["indptr"], matrix.indptr) and (matrix_of(csr) != matrix).nnz == 0
    assert [8 * array.itemsize for array in (coo["row"], coo["col"])] == [bits] * 2
    assert [8 * array.itemsize for array in (csr["indptr"], csr["indices"])] == [96 - bits] * 2


def test_a_graph_without_edges(graph, write, load):
    path = write("none.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 0\n")
    graph("convert", path, "-o", "coo.h5", ranks=3)
    graph("convert", "coo.h5", "--to", "csr", "-o", "out.h5")
    assert load("coo.h5")["row"].size == 0 and load()["indptr"].tolist() == [0, 0, 0, 0]
    assert graph("bfs", "out.h5", "--verify", ranks=3)["reached"] == 1


def test_a_converted_graph_keeps_its_ids_and_its_kind(graph, write, load, ranks):
    path = write("triangle.txt", "70 8 2\n8 70 1\n8 900 5\n900 70 4\n900 900 1\n")
    first = graph("convert", path, "--undirected", "--to", "csr", "-o", "graph.h5", ranks=ranks)
    assert [first[key] for key in ("edges", "self_loops", "duplicates")] == [3, 1, 1]
    assert matrix_of(load("graph.h5")).toarray().tolist() == [[0, 1, 5], [1, 0, 4], [5, 4, 0]]
    again = graph("bfs", "graph.h5", "--source", 900, "-o", "out.h5", ranks=ranks)
    assert [again[key] for key in ("edges", "directed", "duplicates")] == [3, False, 0]
    assert load()["parent"].tolist() == [900, 900, 900]


def test_partition_loses_no_part(graph, load, ranks):
    for method, part in ("modulo", np.arange(100) % 7), ("range", np.repeat(range(7), [15, 15] + [14] * 5)):
        result = graph("partition", "gen:grid:10", "--parts", 7, "--method", method, "--verify", "--repeat", 1,
                       "-o", "out.h5", ranks=ranks)
        assert result["part_sizes"] == [15, 15, 14, 14, 14, 14, 14] and result["verified"]
        assert np.array_equal(load()["part"], part)
        square = part.reshape(10, 10)
        assert result["edge_cut"] == np.count_nonzero(np.diff(square)) + np.count_nonzero(np.diff(square.T))


def test_labor_meets_its_exact_expectations(graph, data, write, load):
    path = data / "graph/CA-GrQc.txt"
    seeds = write("seeds.txt", "\n".join(map(str, np.unique(np.loadtxt(path, dtype=int))[:1000])))
    layers = [graph("sample", path, "--undirected", "--fanout", 10, "--seeds", seeds, "--seed", seed)["layers"][0]
              for seed in range(12)]
    # Four standard errors. One run's deviation is 11.8 sources, and below 50 arcs. Neighbour sampling has 2387.6.
    assert np.mean([layer["vertices"] for layer in layers]) == pytest.approx(2273.3, abs=4 * 11.8 / 12**0.5)
    assert np.mean([layer["edges"] for layer in layers]) == pytest.approx(4012, abs=4 * 50 / 12**0.5)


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
            seeds = np.unique(src)
            totals[layer] += len(seeds), len(src)
    assert [[layer["vertices"], layer["edges"]] for layer in result["layers"]] == totals.tolist()


def test_one_seed_gives_one_sample_on_every_back_end(graph, load, ranks):
    graph("sample", "gen:kronecker:10", "--fanout", "3,2", "--batch-size", 400, "--shuffle", "-o", "out.h5",
          ranks=ranks)
    ids = np.concatenate([value for key, value in sorted(load().items()) if key.endswith("edge_id")])
    # Recorded from a verified run with OpenMP on one rank.
    assert (len(ids), int(ids @ np.arange(len(ids)))) == (3534, 65881086948)


@pytest.mark.parametrize("seeds, src", [("8\n8\n", [1, 3]), ("1\n", []), ("", [])])
def test_repeated_seeds_seeds_without_in_arcs_and_no_seeds(graph, write, load, seeds, src):
    result = graph("sample", write("arcs.txt", "1 8\n3 8\n8 9\n"), "--seeds", write("seeds.txt", seeds), "--fanout", 5,
                   "-o", "out.h5", ranks=3)
    assert load()["batch_0/layer_0/src"].tolist() == src and result["layers"][0]["edges"] == len(src)


@pytest.mark.parametrize("arguments, message", [
    (["bfs", "absent.txt"], "absent.txt"),
    (["bfs", "bad.txt"], "bad.txt:3: expected the target's id"),
    (["bfs", "good.txt", "--source", 77], "vertex 77 is not in good.txt"),
    (["bfs", "good.txt", "--block-size", 2**40], "the limit on"),
    (["bfs", "good.txt", "--directed", "--undirected"], "exclude each other"),
    (["bfs", "good.txt", "--format", "dimacs"], "good.txt:1: expected the line 'p sp"),
    (["sample", "good.txt", "--seeds", "seeds.txt"], "seeds.txt:2: vertex 77 is not in the graph"),
    (["sample", "good.txt", "--fanout", "5,0"], "--fanout"),
    (["partition", "good.txt", "--parts", 0], "--parts"),
    (["convert", "gen:kronecker:40"], "from 1 to 30"),
])
def test_bad_input_exits_2_and_leaves_the_output(graph, write, arguments, message):
    write("good.txt", "1 2\n2 3\n")
    write("bad.txt", "1 2\n2 3\n3 four\n")
    write("seeds.txt", "1\n77\n")
    output = write("out.h5", "as it was")
    result = graph(*arguments, "-o", output, ranks=3, code=2)
    assert result["status"] == "error" and message in result["message"]
    assert output.read_text() == "as it was"


@pytest.mark.parametrize("command", ["bfs", "convert", "sample", "partition"])
def test_the_example_deck(graph, command):
    result = graph(command, "--config", "inputs/graph.toml", cwd=ROOT)
    assert (result["vertices"], result["edges"], result["verified"]) == (25, 30, True)
