"""Residuals are formed by SciPy. The matrices have condition numbers near 100, so 1e-10 leaves x right to 1e-7."""

import numpy as np
import pytest
import quadriga
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
from problems import noise, poisson

A = poisson(12)
B = noise(144)
X = scipy.sparse.linalg.spsolve(A, B)


def test_the_result_is_the_programs(program, tmp_path):
    scipy.io.mmwrite(tmp_path / "a.mtx", A)
    np.save(tmp_path / "b.npy", B)
    summary, datasets = program("solve", "a.mtx", rhs="b.npy", verify=True)
    result = quadriga.solve(A, B, verify=True)
    assert result.verified and result.notes == summary["notes"]
    assert set(summary) - set(result.summary) == {"peak_memory_bytes"}
    for key in "status", "method", "precond", "iterations", "rows", "entries":
        assert getattr(result, key) == summary[key]
    np.testing.assert_allclose(result.x, datasets["x"], rtol=1e-12)
    assert result.residual_history.shape == datasets["residual_history"].shape


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("dense", [False, True])
def test_each_library_gets_its_own_arrays(library, dense):
    x = quadriga.solve(library.array(A.toarray()) if dense else library.sparse(A), library.array(B), rtol=1e-10).x
    assert library.owns(x)
    np.testing.assert_allclose(library.numpy(x), X, atol=1e-7)


@pytest.mark.parametrize("form", ["csc", "coo", "bsr", "dia", "lil", "dok"])
def test_every_sparse_format(form):
    np.testing.assert_allclose(quadriga.solve(A.asformat(form).astype(np.float32), list(B), rtol=1e-10).x, X, atol=1e-7)


def test_a_sparse_tensor_in_coo(torch, device):
    matrix = torch.tensor(A.toarray(), device=device).to_sparse()
    np.testing.assert_allclose(quadriga.solve(matrix, B, rtol=1e-10).x.cpu(), X, atol=1e-7)


def test_repeats_are_summed_and_the_callers_arrays_stay():
    a = scipy.sparse.csr_matrix(([1.0, 2.0, 1.0, 4.0], [1, 0, 1, 1], [0, 3, 4]), (2, 2))
    np.testing.assert_allclose(quadriga.solve(a, [4, 4]).x, [1, 1])
    assert a.indices.tolist() == [1, 0, 1, 1] and a.data.tolist() == [1, 2, 1, 4]


def test_columns_complex_numbers_and_least_squares():
    b = noise(144, 3)
    np.testing.assert_allclose(A @ quadriga.solve(A, b, rtol=1e-10).x, b, atol=1e-8)
    assert quadriga.solve(A, b[:, :1]).x.shape == (144, 1)
    np.testing.assert_allclose(quadriga.solve(A, 1j * B, rtol=1e-10).x, 1j * X, atol=1e-7)
    x = quadriga.solve(A, B, shift=1 + 2j, rtol=1e-10).x
    np.testing.assert_allclose(A @ x - (1 + 2j) * x, B, atol=1e-8)
    tall = noise(30, 4)
    np.testing.assert_allclose(quadriga.solve(tall, B[:30]).x, np.linalg.lstsq(tall, B[:30], rcond=None)[0], atol=1e-10)


def test_a_generator_a_guess_and_the_arrays_of_preconditioners():
    assert quadriga.solve("gen:poisson3d:6").x.shape == (216,)
    assert quadriga.solve(A, B, X, method="cg").iterations == 0
    plain = quadriga.solve(A, B, method="cg").iterations
    assert quadriga.solve(A, B, method="cg", precond="amg", near_null=np.ones(144)).iterations < plain / 2
    assert quadriga.solve(A, B, method="cg", precond="ilu", precond_matrix=2 * A).iterations < plain / 2
    saddle = scipy.sparse.bmat([[A, A[:, :5]], [A[:5], None]])
    result = quadriga.solve(saddle, precond="schur", fields=np.arange(149) >= 144, verify=True)
    assert result.precond == "schur" and result.verified


def test_functions_as_the_matrix_and_the_preconditioner(library):
    dense, inverse = library.array(A.toarray()), library.array(np.linalg.inv(A.toarray()))
    kept = []

    def product(x):
        assert library.owns(x)
        kept.append((x, library.numpy(x).copy()))
        return dense @ x

    np.testing.assert_allclose(library.numpy(quadriga.solve(product, library.array(B), rtol=1e-10).x), X, atol=1e-7)
    assert all((library.numpy(x) == copy).all() for x, copy in kept)
    result = quadriga.solve(dense, library.array(B), precond=lambda x: inverse @ x)
    assert result.iterations <= 2 and result.precond == "function"
    assert quadriga.solve(product, library.array(B), precond=inverse).iterations <= 2


def test_a_linear_operator():
    tall = noise(30, 4)
    x = quadriga.solve(scipy.sparse.linalg.aslinearoperator(tall), B[:30]).x
    np.testing.assert_allclose(x, np.linalg.lstsq(tall, B[:30], rcond=None)[0], atol=1e-10)
    operator = scipy.sparse.linalg.LinearOperator(A.shape, A.dot)
    result = quadriga.solve(operator, B, precond="amg", precond_matrix=A, rtol=1e-10)
    assert result.precond == "amg" and result.iterations < quadriga.solve(operator, B, rtol=1e-10).iterations / 2
    np.testing.assert_allclose(result.x, X, atol=1e-7)


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_a_solver_keeps_its_set_up_and_its_own_copy(form):
    a = (A + scipy.sparse.eye(144, k=2) / 4).asformat(form)
    original = a.copy()
    solver = quadriga.Solver(a, precond="ilu", rtol=1e-10, verify=True)
    a.data[:] = np.nan
    first, second = solver.solve(B), solver.solve(2 * B)
    assert second.seconds["setup"] == 0 and second.verified
    np.testing.assert_allclose(original @ first.x, B, atol=1e-8)
    solver.update(3 * original.data)
    np.testing.assert_allclose(3 * original @ solver.solve(B).x, B, atol=1e-8)
    solver.update(A)
    np.testing.assert_allclose(solver.solve(B).x, X, atol=1e-7)
    for wrong in original.data[1:], A * np.nan, poisson(3), 1j * A:
        with pytest.raises(ValueError):
            solver.update(wrong)
    np.testing.assert_allclose(solver.solve(B).x, X, atol=1e-7)
    solver.update(2 * A.data)
    np.testing.assert_allclose(solver.solve(B).x, X / 2, atol=1e-7)


def test_a_solver_outlives_an_exception_of_its_function():
    calls = []

    def product(x):
        calls.append(1)
        if len(calls) == 20:
            raise KeyError("the twentieth")
        return A @ x

    solver = quadriga.Solver(product, shape=A.shape, rtol=1e-10)
    with pytest.raises(KeyError, match="twentieth"):
        solver.solve(B)
    np.testing.assert_allclose(solver.solve(B).x, X, atol=1e-7)


def test_a_missed_goal_is_a_result_with_a_warning():
    with pytest.warns(quadriga.QuadrigaWarning, match="after 3 iterations") as caught:
        assert quadriga.solve(A, B, method="cg", max_iterations=3).status == "iteration_limit"
    assert caught[0].filename == __file__


@pytest.mark.parametrize("options", [{"rtol": -1}, {"method": "qr"}, {"method": "cg", "damp": 1}])
def test_bad_options_have_the_programs_message(program, options):
    message = program("solve", "gen:poisson3d:4", code=2, **options)[0]["message"]
    with pytest.raises(ValueError) as error:
        quadriga.solve("gen:poisson3d:4", **options)
    assert str(error.value) == message.removeprefix("gen:poisson3d:4: ")


def corrupt(form, name, item, value):
    matrix = A.asformat(form, copy=True)
    getattr(matrix, name)[item] = value
    return matrix


@pytest.mark.parametrize("a, b, options, message", [
    (A, B[1:], {}, "b: has 143 rows, where 144"), (A, B * np.inf, {}, "item 143 of b"),
    (A, "b", {}, "array of numbers"),
    (A, B, {"tolerance": 1}, "'tolerance' is not an option; the options are method"), (B, B, {}, "two axes"),
    (np.zeros((0, 0)), [], {}, "no rows"), (A, B, {"x0": noise(144, 2)}, "one guess"),
    (A, noise(144, 0), {}, "no columns"),
    (corrupt("csr", "indices", 5, 144), B, {}, "outside the columns"),
    (corrupt("csr", "indptr", -1, 10**6), B, {}, "end at"),
    (corrupt("csr", "indptr", 3, -1), B, {}, "must rise"), (corrupt("csc", "indptr", 3, 10**8), B, {}, "must rise"),
    (corrupt("coo", "row", 7, -1), B, {}, "entry 7"), (corrupt("csr", "data", 2, np.nan), B, {}, "item 2 of values"),
    (lambda x: x[1:], B, {}, "gave 143 numbers"), (lambda x: 1j * x, B, {}, "complex"),
    (lambda x: None, B, {}, "numbers"),
    (A.dot, None, {}, "needs its shape"), (A.dot, B, {"precond": "amg"}, "precond-matrix"),
    (A.dot, B, {"method": "lsmr", "shape": (144, 100)}, "dimension|adjoint"), (A, B, {"comm": 3}, "mpi4py"),
    (scipy.sparse.coo_matrix((2**40, 2**40)), None, {}, "memory")])
def test_bad_input(a, b, options, message):
    with pytest.raises(ValueError, match=message):
        quadriga.solve(a, b, **options)
