"""The stand-ins, under the tests of the SciPy that is installed, and beside its functions."""

import importlib.util
import inspect
import re

import numpy as np
import pytest
import quadriga
import scipy
import scipy.sparse.linalg
from problems import noise, poisson

A = poisson(12)
B = noise(144)
TOLERANCE = "rtol" if "rtol" in inspect.signature(scipy.sparse.linalg.cg).parameters else "tol"

# Puts the stand-ins in SciPy's place before its tests import them.
PLUGIN = """
import quadriga, scipy.sparse.linalg as linalg
for name in "cg", "minres", "gmres", "lsmr":
    for module in linalg, linalg._isolve:
        setattr(module, name, getattr(quadriga, name))
"""

NOT_APPLICABLE = {
}


@pytest.mark.skipif(not importlib.util.find_spec("scipy.sparse.linalg._isolve.tests"), reason="this SciPy has no tests")
def test_scipys_own_tests(script, tmp_path):
    (tmp_path / "stand_ins.py").write_text(PLUGIN)
    modules = [f"scipy.sparse.linalg._isolve.tests.test_{name}" for name in ("iterative", "minres", "lsmr")]
    words = ["-p", "stand_ins", "-p", "no:cacheprovider", "-q", "-rfp", "--tb=line", "--pyargs", *modules]
    output = script(f"import pytest; pytest.main({words})").stdout
    outcomes = re.findall(r"^(PASSED|FAILED) \S*::(\w+)(\S*)", output, re.MULTILINE)
    assert len(outcomes) > 60
    assert [name + case for outcome, name, case in outcomes if outcome == "FAILED" and name not in NOT_APPLICABLE] == [], output


@pytest.mark.parametrize("name", ["cg", "minres", "gmres"])
def test_the_same_solution_and_callbacks(library, name):
    iterates, options = [], {"callback_type": "x"} if name == "gmres" else {}
    x, info = getattr(quadriga, name)(library.array(A.toarray()), library.array(B), rtol=1e-10, callback=iterates.append, **options)
    assert info == 0 and library.owns(x) and (library.numpy(iterates[-1]) == library.numpy(x)).all()
    expected = getattr(scipy.sparse.linalg, name)(A, B, **{TOLERANCE: 1e-12})[0]
    np.testing.assert_allclose(library.numpy(x), expected, atol=1e-7)  # The condition number is 70.


def test_each_iterate_of_cg_is_scipys():
    ours, theirs = [], []
    assert quadriga.cg(A, B, maxiter=12, callback=ours.append)[1] == 12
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
    assert ours[3] == pytest.approx(theirs[3]) and ours[7] == pytest.approx(theirs[7])
