"""The stand-ins, under the tests of the SciPy that is installed, and beside its functions."""

import importlib.util
import re

import numpy as np
import pytest
import quadriga
import scipy
import scipy.sparse.linalg
from problems import noise, poisson

A = poisson(12)
B = noise(144)

# Puts the stand-ins in SciPy's place before its tests import them.
PLUGIN = """
import sys, quadriga, scipy.sparse.linalg as linalg
capabilities = getattr(sys.modules.get("scipy._lib._array_api"), "xp_capabilities_table", {})
for name in "cg", "minres", "gmres", "lsmr":
    capabilities[getattr(quadriga, name)] = capabilities.get(getattr(linalg, name))
    for module in linalg, linalg._isolve:
        setattr(module, name, getattr(quadriga, name))
"""

NOT_APPLICABLE = {
    "test_precond_inverse": "counts products, and ours include the checks of the operator",
    "test_reentrancy": "expects a call from within a callback to be refused",
    "test_basic": "pins an unconverged iterate, and ours is of the equilibrated system",
    "test_callback": "pins norms of the residual that is preconditioned on the left",
    "test_defective_precond_breakdown": "wants a residual of exactly zero",
    "test_singular": "gives MINRES a matrix that is not symmetric",
    "test_atol_legacy": "is of a behaviour that SciPy has dropped",
    "test_callback_type": "has counts that SciPy changed in version 1.12",
    "test_callback_x_monotonic": "has counts that SciPy changed in version 1.12",
    "test_restrt_dep": "is of a keyword that SciPy has dropped",
}


@pytest.mark.skipif(not importlib.util.find_spec("scipy.sparse.linalg._isolve.tests"), reason="this SciPy has no tests")
def test_scipys_own_tests(script, tmp_path):
    (tmp_path / "stand_ins.py").write_text(PLUGIN)
    modules = [f"scipy.sparse.linalg._isolve.tests.test_{name}" for name in ("iterative", "minres", "lsmr")]
    words = ["-p", "stand_ins", "-p", "no:cacheprovider", "-q", "-rfp", "--tb=line", "--pyargs", *modules]
    done = script(f"import pytest; pytest.main({words})")
    output = done.stdout + done.stderr
    outcomes = re.findall(r"^(PASSED|FAILED) \S*::(\w+)(\S*)", output, re.MULTILINE)
    assert len(outcomes) > 60, output
    failed = [name + case for outcome, name, case in outcomes if outcome == "FAILED" and name not in NOT_APPLICABLE]
    assert failed == [], output


@pytest.mark.parametrize("name", ["cg", "minres", "gmres"])
def test_the_same_solution_and_callbacks(library, name):
    iterates, options = [], {"callback_type": "x"} if name == "gmres" else {}
    x, info = getattr(quadriga, name)(library.array(A.toarray()), library.array(B), rtol=1e-10,
                                      callback=iterates.append, **options)
    assert info == 0 and library.owns(x) and (library.numpy(iterates[-1]) == library.numpy(x)).all()
    # The condition number is 70.
    np.testing.assert_allclose(library.numpy(x), scipy.sparse.linalg.spsolve(A, B), atol=1e-7)


@pytest.mark.parametrize("factor, dtype", [(1, np.float32), (1j, np.complex64)])
def test_a_system_in_single_precision_has_such_a_solution(library, factor, dtype):
    x, info = quadriga.gmres(library.array((factor * A.toarray()).astype(dtype)), library.array(B.astype(np.float32)))
    assert info == 0 and library.numpy(x).dtype == dtype
    np.testing.assert_allclose(factor * A @ library.numpy(x), B, atol=1e-3)


def test_minres_checks_its_preconditioner_when_asked():
    assert quadriga.minres(A, B, M=np.eye(144), check=True)[1] == 0
    with pytest.raises(ValueError, match="preconditioner is not symmetric"):
        quadriga.minres(A, B, M=np.tri(144), check=True)


@pytest.mark.parametrize("a", [A, A.toarray(), A.dot], ids=["sparse", "dense", "function"])
def test_each_iterate_of_cg_is_scipys(a):
    ours, theirs = [], []
    assert quadriga.cg(a, B, maxiter=12, callback=ours.append)[1] == 12
    scipy.sparse.linalg.cg(A, B, maxiter=12, atol=0, callback=lambda x: theirs.append(x.copy()))
    np.testing.assert_allclose(ours, theirs, atol=1e-12)


def test_gmres_counts_restarts_and_shows_residuals():
    norms = []
    x, info = quadriga.gmres(A, B, restart=5, maxiter=2, callback=norms.append, callback_type="pr_norm")
    assert info == 2 and len(norms) == 10
    assert norms[-1] == pytest.approx(np.linalg.norm(B - A @ x) / np.linalg.norm(B))


def test_lsmr_gives_what_scipys_does():
    tall, b = noise(40, 8), noise(40)
    ours, theirs = (module.lsmr(tall, b, 0.5, 1e-12, 1e-12, maxiter=50) for module in (quadriga, scipy.sparse.linalg))
    np.testing.assert_allclose(ours[0], theirs[0], atol=1e-10)
    assert ours[1] == theirs[1] == 2
    assert ours[3] == pytest.approx(np.linalg.norm(b - tall @ ours[0])) and ours[7] == pytest.approx(theirs[7])
