import csv
import gzip

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse

DEFINITE = ["gr_30_30.mtx", "1138_bus.mtx"]
SINGULAR = ["GD06_theory.mtx", "GD97_b.mtx", "edge/duplicates.mtx"]


def reference(data, name):
    with open(data / "krylov/reference.csv") as file:
        return next(row for row in csv.DictReader(file) if row["file"] == name)


def solution(path):
    with h5py.File(path) as file:
        return file["x"][:]


def symmetric_matrix(size=23):
    lower = scipy.sparse.random(size, size, density=0.2, random_state=1)
    return (lower + lower.T + size * scipy.sparse.eye(size)).tocsr()


@pytest.mark.parametrize("name, method", [(name, method) for name in DEFINITE for method in ("cg", "minres-qlp")]
                         + [("tumorAntiAngiogenesis_2.mtx", "minres-qlp")])
def test_nonsingular_systems_give_the_reference(run, ranks, data, tmp_path, name, method):
    if name.startswith("tumor") and ranks > 1 and run("solve", "gen:poisson3d:1")["backend"] != "openmp":
        pytest.skip("ranks that take turns on one GPU need minutes for its 70,000 iterations")
    result = run("solve", data / "krylov" / name, "--method", method, "--verify", "-o", "x.h5", ranks=ranks)
    assert (result["status"], result["verified"]) == ("converged", True)
    expected = reference(data, name)
    # The error in x is up to the condition number times the tolerance; these stay far below that.
    assert result["solution_norm"] == pytest.approx(float(expected["norm_x"]), rel=1e-6 if "tumor" in name else 1e-9)
    residual = 1 - scipy.sparse.csr_matrix(scipy.io.mmread(data / "krylov" / name)) @ solution(tmp_path / "x.h5")
    assert np.linalg.norm(residual) <= 1.05e-8 * np.sqrt(len(residual))  # SciPy's own rounding is some of it.
    if method == "cg":
        assert result["iterations"] == pytest.approx(int(expected["cg_iters"]), rel=0.05)


def test_a_banner_with_one_percent_sign_is_read(run, data):
    assert run("solve", data / "krylov/edge/banner_one_percent.mtx")["solution_norm"] == pytest.approx(3**0.5)


@pytest.mark.parametrize("name", SINGULAR)
def test_singular_systems_get_the_shortest_solution(run, ranks, data, tmp_path, name):
    result = run("solve", data / "krylov" / name, "--verify", "-o", "x.h5", ranks=ranks)
    assert (result["status"], result["method"], result["verified"]) == ("least_squares", "minres-qlp", True)
    assert result["residual_norm"] == pytest.approx(float(reference(data, name)["norm_r"]), rel=1e-10)
    expected = np.linalg.pinv(scipy.io.mmread(data / "krylov" / name).toarray(), rcond=1e-13).sum(axis=1)
    assert np.linalg.norm(solution(tmp_path / "x.h5") - expected) <= 1e-5 * np.linalg.norm(expected)


@pytest.mark.parametrize("name, cause", [
    ("jpwh_991.mtx", "not symmetric"), ("plsk1919.mtx", "not symmetric"), ("edge/array_skew.mtx", "not symmetric"),
    ("edge/crlf_uppercase_freeformat.mtx", "not symmetric"), ("young1c.mtx", "complex"), ("well1850.mtx", "1850 x 712"),
])
def test_other_kinds_of_matrix_are_refused_by_name(run, data, name, cause):
    message = run("solve", data / "krylov" / name, code=2)["message"]
    assert name in message and cause in message


def test_every_format_gives_the_same_solution(run, ranks, tmp_path):
    matrix = symmetric_matrix()
    b = np.arange(1.0, 24)
    scipy.io.mmwrite(tmp_path / "array.mtx", matrix.toarray(), symmetry="symmetric", precision=17)
    scipy.io.mmwrite(tmp_path / "plain.mtx", matrix, symmetry="general", precision=17)
    (tmp_path / "packed.mtx.gz").write_bytes(gzip.compress((tmp_path / "plain.mtx").read_bytes()))
    scipy.io.mmwrite(tmp_path / "b.mtx", b[None, :])
    (tmp_path / "b.csv").write_text("\ufeffLoads of run 7\r\n\r\n\"b\"\r\n" + "".join(f"{value};\r\n" for value in b))
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file.create_dataset("dense", data=matrix.toarray(), dtype=">f8", compression="gzip")
        file["b"] = b.astype("int16")
        coo = matrix.tocoo()
        file["coo/row"], file["coo/col"], file["coo/data"] = coo.row[::-1], coo.col[::-1], coo.data[::-1]
        file["csr/indptr"], file["csr/indices"], file["csr/data"] = matrix.indptr, matrix.indices, matrix.data
        file["coo"].attrs["shape"] = file["csr"].attrs["shape"] = matrix.shape
    expected = np.linalg.solve(matrix.toarray() - 2 * np.eye(23), b)
    for source, rhs in [("array.mtx", "b.mtx"), ("packed.mtx.gz", "b.csv"), ("in.h5:/dense", "in.h5"),
                        ("in.h5:/csr", "in.h5:/b"), ("in.h5:/coo", "b.csv")]:
        run("solve", source, "--rhs", rhs, "--shift", 2, "--rtol", 1e-13, "--verify", "-o", "x.h5", ranks=ranks)
        np.testing.assert_allclose(solution(tmp_path / "x.h5"), expected, rtol=1e-10, err_msg=source)


@pytest.mark.parametrize("change, cause", [
    ({"indptr": [0, 3, 2]}, "indptr: falls from 3 to 2 at item 2"),
    ({"indptr": [1, 2, 3]}, "indptr: runs from 1 to 3"),
    ({"indptr": [0, 2]}, "indptr: has 2 items"),
    ({"indices": [0, 2]}, "indices: item 1 is 2"),
    ({"indices": [0, 0.5]}, "indices: holds a value that is not a whole number"),
    ({"data": [1, np.nan]}, "data: item 1, at row 1 and column 1, is nan"),
    ({"data": [1]}, "data: has 1 items, where 2 are needed"),
])
def test_an_invalid_sparse_group_is_refused(run, tmp_path, change, cause):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        for name, values in {"indptr": [0, 1, 2], "indices": [0, 1], "data": [1, 1], **change}.items():
            file[name] = values
        file.attrs["shape"] = (2, 2)
    assert f"a.h5:/{cause}" in run("solve", "a.h5", ranks=3, code=2)["message"]


def test_a_symmetric_file_may_use_either_triangle_but_not_both_for_one_entry(run, ranks, tmp_path):
    start = "%%MatrixMarket matrix coordinate real symmetric\n3 3 6\n1 1 2\n2 2 2\n3 3 2\n2 1 -1\n2 3 -0.5\n"
    (tmp_path / "mixed.mtx").write_text(start + "2 3 -0.5\n")
    (tmp_path / "twice.mtx").write_text(start + "1 2 -1\n")
    run("solve", "mixed.mtx", "-o", "x.h5", ranks=ranks)
    np.testing.assert_allclose(solution(tmp_path / "x.h5"), [1.5, 2, 1.5])
    assert "1 of the entries are stored on both sides" in run("solve", "twice.mtx", ranks=ranks, code=2)["message"]


def test_a_bad_vector_is_refused(run, tmp_path):
    (tmp_path / "short.txt").write_text("NA\n1\n2\n")
    (tmp_path / "commas.txt").write_text("1\n2,5\n")
    with h5py.File(tmp_path / "b.h5", "w") as file:
        file["b"] = [1] * 7 + [np.inf]
    for name, cause in [("short.txt", "short.txt:2: 2 values start here, after the header 'NA', but the matrix has 8"),
                        ("commas.txt", "commas.txt:2: expected only one value"), ("b.h5", "b.h5:/b: item [7] is inf")]:
        assert cause in run("solve", "gen:poisson3d:2", "--rhs", name, ranks=3, code=2)["message"]


def test_a_missed_goal_exits_1_and_can_be_taken_up_again(run, ranks, tmp_path):
    first = run("solve", "gen:poisson3d:12", "--max-iterations", 9, "-o", "x.h5", ranks=ranks, code=1)
    assert (first["status"], first["iterations"]) == ("iteration_limit", 9)
    with h5py.File(tmp_path / "x.h5") as file:
        assert file["residual_history"][[0, 9]] == pytest.approx([12**1.5, first["residual_norm"]])
    assert run("solve", "gen:poisson3d:12", "--x0", "x.h5", "-o", "x.h5", ranks=3)["status"] == "converged"
    assert run("solve", "gen:poisson3d:12", "--x0", "x.h5", ranks=ranks)["iterations"] == 0


def test_a_generated_dense_system_is_the_same_on_any_ranks(run, ranks):
    words = ["solve", "gen:dense-symmetric:61", "--method", "minres-qlp", "--rtol", 1e-12, "--seed", 5, "--verify"]
    assert run(*words, ranks=ranks)["solution_norm"] == pytest.approx(run(*words)["solution_norm"], rel=1e-8)


@pytest.mark.parametrize("matrix", ["gen:poisson3d:1000000000", "gen:dense-symmetric:1e9", "huge.mtx"])
def test_an_impossible_size_is_refused(run, tmp_path, matrix):
    (tmp_path / "huge.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n{10**15} {10**15} 1\n1 1 1\n")
    assert "memory" in run("solve", matrix, ranks=2, code=2)["message"]
