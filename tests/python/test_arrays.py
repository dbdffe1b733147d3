"""How arrays pass: their layouts and lifetimes, and on a GPU the order of streams."""

import gc
import pickle

import numpy as np
import pytest
import quadriga
from conftest import ON_GPU
from problems import noise, poisson, random_alm
from quadriga import sht

A = poisson(6).toarray()
B = noise(36)
X = np.linalg.solve(A, B)


def misaligned(array, by):
    memory = np.zeros(array.nbytes + 32, np.uint8)
    start = -memory.ctypes.data % 16 + by
    view = memory[start:start + array.nbytes].view(array.dtype).reshape(array.shape)
    view[...] = array
    return view


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize("change", [
    np.asfortranarray, read_only, lambda x: misaligned(x, 8), lambda x: misaligned(x, 1),
    lambda x: x[::-1].copy()[::-1],
    lambda x: x.astype(x.dtype.newbyteorder()),
    lambda x: x.astype(np.clongdouble if x.dtype.kind == "c" else np.longdouble)])
def test_any_layout_of_numpys(change):
    np.testing.assert_allclose(quadriga.solve(change(A), change(B + 0j), rtol=1e-12).x, X, atol=1e-10)
    plan, alm = sht.Plan("healpix:2", lmax=3), random_alm(3)
    maps = plan.synthesis(alm)
    assert (plan.synthesis(change(alm)) == maps).all()
    np.testing.assert_allclose(plan.adjoint(change(maps)), plan.adjoint(maps), atol=1e-13)


def test_views_of_pytorchs(torch, device):
    b = torch.tensor(np.r_[0, B] * (1 + 1j), device=device, requires_grad=True)
    np.testing.assert_allclose(quadriga.solve(A, b[1:].conj(), rtol=1e-12).x.cpu(), X * (1 - 1j), atol=1e-10)
    np.testing.assert_allclose(quadriga.solve(A, b[1:].conj().imag, rtol=1e-12).x.cpu(), -X, atol=1e-10)
    np.testing.assert_allclose(quadriga.solve(A, b.real.contiguous()[1:], rtol=1e-12).x.cpu(), X, atol=1e-10)
    with pytest.raises(ValueError, match="on the CPU or a GPU"):
        quadriga.solve(A, torch.empty(36, device="meta"))


def test_an_array_of_jax():
    jax = pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", True)
    x = quadriga.solve(A, jax.numpy.asarray(B), rtol=1e-12).x
    assert isinstance(x, jax.Array)
    np.testing.assert_allclose(x, X, atol=1e-10)


def test_results_are_writable_and_outlive_what_made_them(library):
    solver = quadriga.Solver(library.array(A), rtol=1e-12)
    x = solver.solve(library.array(B)).x
    solver.solve(library.array(-B))
    del solver
    gc.collect()
    x *= 2
    np.testing.assert_allclose(library.numpy(x), 2 * X, atol=1e-10)


def test_a_result_can_be_shown_and_pickled():
    result = pickle.loads(pickle.dumps(quadriga.solve(A, B)))
    assert "converged" in repr(result) and {"x", "iterations"} <= set(dir(result)) and not hasattr(result, "y")


def test_a_plan_copies_no_array(script):
    """The peak of resident memory grows by the output alone."""
    if ON_GPU:
        pytest.skip("NumPy's arrays go to the GPU")
    grown = script("""if True:
        def peak():
            return 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
        plan, alm = quadriga.sht.Plan("healpix:64", lmax=4), np.ones((200, 15), complex)
        plan.adjoint(plan.synthesis(alm[0]))
        before = peak()
        maps = plan.synthesis(alm)
        plan.adjoint(maps)
        print((peak() - before) / maps.nbytes)""").stdout
    assert 0.5 < float(grown) < 1.2


@pytest.mark.skipif(not ON_GPU, reason="streams are a GPU's")
@pytest.mark.parametrize("own_stream", [False, True])
def test_work_follows_the_callers_stream(torch, own_stream):
    """Each input is written by a kernel that is still waiting behind a long one when the call is made."""
    solver, plan, alm = quadriga.Solver(A, rtol=1e-12), sht.Plan(lmax=3), random_alm(3)
    given, coefficients, dense = (torch.tensor(array, device="cuda") for array in (B, alm, A))
    torch.cuda.synchronize()

    def late(tensor):
        copy = torch.full_like(tensor, np.nan)
        torch.cuda._sleep(5_000_000)
        return copy.copy_(tensor)

    with torch.cuda.stream(torch.cuda.Stream() if own_stream else torch.cuda.default_stream()):
        np.testing.assert_allclose(solver.solve(late(given)).x.cpu(), X, atol=1e-10)
        np.testing.assert_allclose(plan.synthesis(late(coefficients)).cpu(), plan.synthesis(alm), atol=1e-13)
        np.testing.assert_allclose(quadriga.solve(lambda x: late(dense @ x), given, rtol=1e-12).x.cpu(), X, atol=1e-10)
