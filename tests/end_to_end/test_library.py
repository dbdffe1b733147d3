"""One library call with default options gives what the program gives with no options."""

import shutil

import pytest
from conftest import BIN


def test_the_library_has_the_defaults_of_the_programs(launch, run, ranks):
    program = shutil.which("library-defaults", path=f"{BIN}:{BIN.parent / 'tests'}")
    if not program:
        pytest.skip("the tests' own programs were not built")
    called = launch("mpirun", "-n", ranks, program)
    assert called.code == 0, called.stderr

    def same(*values):
        return pytest.approx(list(values), rel=1e-12)  # Threads may add in another order.

    solved = run("solve", "gen:poisson3d:10", ranks=ranks)
    assert called["solve"] == same(solved["iterations"], solved["solution_norm"])
    top = run("graph", "betweenness", "gen:kronecker:7", ranks=ranks)["top"][0]
    assert called["betweenness"] == same(top["vertex"], top["score"])
    assert called["sample"] == run("graph", "sample", "gen:kronecker:7", ranks=ranks)["layers"][-1]["edges"]
    assert called["graph500"] == run("graph", "graph500", "gen:kronecker:7", ranks=ranks)["roots"]
    analysed = run("sht", "analysis", "gen:random", "--grid", "healpix:4", "--lmax", 8, ranks=ranks)
    assert [called["analysis"]] == same(analysed["residual"])
    best = run("optimize", "--formula", "(x1-1)^2 + sin(5*x2)", "--bounds=-2:2", ranks=ranks)
    assert called["optimize"] == [best["evaluations"], best["best_value"]]
