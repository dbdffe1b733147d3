"""Tables mean what their headers say: edge lists, seeds, right-hand sides and spectra."""

import gzip

import h5py
import numpy as np
import pytest

pytest_plugins = ["graph_support"]


def test_the_summary_says_which_columns_were_read(graph, write, ranks):
    path = write("roads.csv", "Roads\nid,km,to,from,minutes\n1,50,2,1,5\n2,70,3,2,7\n")
    assert "'km', 'minutes' could each be the weight" in graph("sssp", path, code=2, ranks=ranks).stderr
    result = graph("sssp", path, "--source", 1, "--weight-column", "Minutes", ranks=ranks)
    assert result["columns"] == {"source": "from", "target": "to", "weight": "minutes"}
    assert result["max_distance"] == 12 and "'Roads' is taken for a title" in result["notes"][0]


def test_columns_by_number_and_no_weights(graph, write):
    path = write("late.txt", "5 2 1\n7 3 2\n")
    result = graph("sssp", path, "--source", 1, "--source-column", 3, "--target-column", 2, "--weight-column", "none")
    assert result["columns"] == {"source": 3, "target": 2, "weight": None} and result["max_distance"] == 2


def test_repeats_add_up_as_flows_and_convert_has_to_be_told(graph, write, load):
    path = write("calls.csv", "source,target,weight\n1,2,1\n1,2,2\n1,3,1\n")
    graph("pagerank", path, "--weighted", "--verify", "-o", "out.h5")
    first = 1 / 3.85
    assert load()["score"] == pytest.approx([first, first * (1 + 0.85 * 0.75), first * (1 + 0.85 * 0.25)])
    assert "--duplicates" in graph("convert", path, code=2).stderr
    graph("convert", path, "--duplicates", "max", "-o", "out.h5")
    assert load()["data"].tolist() == [2, 1]


def test_users_and_films_are_different_vertices(graph, write, load):
    path = write("ratings.csv", "userId,movieId,rating\n1,1,4\n1,2,5\n2,1,3\n")
    assert "--bipartite" in graph("components", path, code=2).stderr
    result = graph("convert", path, "--bipartite", "-o", "out.h5", ranks=3)
    assert result["target_offset"] == 2 and load()["vertex_id"].tolist() == [1, 2, 3, 4]
    assert load()["data"].tolist() == [4, 5, 3]


def test_a_boolean_dataset_marks_the_seeds(graph, write, load, tmp_path):
    with h5py.File(tmp_path / "mask.h5", "w") as file:
        file["train_mask"] = np.array([False, True, False, True])
    graph("sample", write("path.txt", "10 20\n20 30\n30 40\n"), "--seeds", "mask.h5", "-o", "out.h5", ranks=3)
    assert load()["batch_0/seeds"].tolist() == [20, 40]


def test_the_vertices_of_an_ldbc_graph_are_not_written_over(graph, write):
    vertices = write("small.v", "1\n2\n")
    graph("bfs", write("small.e", "1 2\n"), "-o", "small.v", code=2)
    assert vertices.read_text() == "1\n2\n"


def test_a_file_of_blank_lines_is_refused_at_its_start(graph, tmp_path):
    (tmp_path / "blank.txt.gz").write_bytes(gzip.compress(b"\n" * 2**24) * 512)
    assert "blank lines" in graph("bfs", "blank.txt.gz", code=2).stderr


def test_plancks_spectrum_is_tt_alone(run, data, load, tmp_path):
    path = data / "sht/spectra/COM_PowerSpect_CMB-TT-full_R3.01.txt"
    np.savetxt(tmp_path / "plain.txt", np.loadtxt(path)[:, :2])
    for table, output in (path, "named.h5"), ("plain.txt", "plain.h5"):
        run("sht", "simulate", table, "--lmax", 16, "-o", output)
    sky = load("named.h5")["map"]
    assert sky.std() > 10 and np.array_equal(sky, load("plain.h5")["map"])


def test_a_first_column_of_unix_times_is_not_taken_for_the_sources(run, tmp_path):
    (tmp_path / "e.txt").write_text("1700000000 1 2\n1700000060 2 3\n")
    message = run("graph", "components", "e.txt", code=2)["message"]
    assert "Unix times" in message and "--source-column" in message
    assert run("graph", "components", "e.txt", "--source-column", 2, "--target-column", 3)["vertices"] == 3


@pytest.mark.parametrize("name", ["osmid", "block_number"])
def test_the_id_of_an_edge_is_no_weight(run, tmp_path, name):
    (tmp_path / "e.csv").write_text(f"u,v,{name}\n1,2,50\n2,3,70\n")
    assert run("graph", "sssp", "e.csv", "--source", 1)["max_distance"] == 2
