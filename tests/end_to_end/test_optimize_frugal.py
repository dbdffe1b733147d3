"""What the default reaches with few evaluations, and plugins that return more than a value."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from batch_support import datasets
from conftest import RANKS, ROOT, Run

sys.path.append(str(ROOT / "bench"))
import optimize_bbob  # noqa: E402

Runner = Callable[..., Run]

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")


@pytest.fixture(scope="module")
def bbob(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return optimize_bbob.build_plugin(tmp_path_factory.mktemp("bbob"))


@pytest.mark.parametrize("function, decade", [(1, 3), (2, 3), (3, 4), (6, 4), (7, 4), (10, 4)],
                         ids=["sphere", "ellipsoid", "rastrigin", "sector", "steps", "rotated-ellipsoid"])
def test_bbob_functions_are_solved_early_in_a_longer_run(run: Runner, bbob: Path, function: int, decade: int) -> None:
    result = run("optimize", *optimize_bbob.problem_words(bbob, function, 1, 10), "--evaluations", 12000)
    assert optimize_bbob.errors_in(result.stderr)[decade - optimize_bbob.FIRST_DECADE] < 1e-6


def test_a_plugin_gets_a_small_budget_that_is_stated(run: Runner, bbob: Path) -> None:
    result = run("optimize", *optimize_bbob.problem_words(bbob, 8, 1, 3), "--verify", ranks=RANKS[-1])
    assert result["evaluations"] == 2000 and result["verified"] and "budget is 2000" in result["notes"][0]


def test_a_formula_opens_with_the_same_search(run: Runner) -> None:
    result = run("optimize", "--function", "ellipsoid", "--dim", 10, "--instance", 1, "--target", 1e-8)
    assert result["evaluations"] < 1500 and result["found_by"] == "portfolio"


PLUGIN = r"""
#include <stdio.h>
#include "plugin.h"
static int64_t values, scored;
int quadriga_plugin_version(void) { return QUADRIGA_PLUGIN_VERSION; }
int quadriga_plugin_open(quadriga_plugin_setup* setup) { return setup->wants_host_memory = 1, 0; }
void quadriga_plugin_outputs(void* state, int64_t* objectives, int64_t* constraints) {
  values = *objectives = *objectives > 1 ? 2 : 1;
  *constraints = 2;
}
int quadriga_plugin_score(void* state, quadriga_plugin_batch const* batch) {
  for (int64_t i = 0, count = batch->count; i < count; ++i, ++scored) {
    double const *point = batch->points + i * batch->point_stride, x = point[0], y = point[batch->coordinate_stride];
    batch->values[i] = values == 1 ? x + y : x;
    batch->values[count + i] = y;
    batch->values[values * count + i] = x * x + y * y - 1;
    batch->values[(values + 1) * count + i] = -0.6 - x;
  }
  return 0;
}
void quadriga_plugin_close(void* state) { fprintf(stderr, "scored %ld\n", (long)scored); }
"""


@pytest.fixture
def disc(tmp_path: Path) -> list[object]:
    subprocess.run(["cc", "-shared", "-fPIC", "-I", ROOT / "io/optimize", "-x", "c", "-", "-o", tmp_path / "disc.so"],
                   input=PLUGIN, text=True, check=True)
    return ["optimize", "--plugin", "disc.so", "--dim", 2, "--bounds=-2:2"]


@pytest.mark.parametrize("more, best, tolerance", [
    (["--evaluations", 100], -1.4, 1e-7),
    (["--evaluations", 100, "--constraint", "x1==x2"], -1.2, 1e-7),
    (["--evaluations", 300, "--log", "log.csv"], -1.4, 1e-7),
    (["--method", "bees"], -1.4, 1e-7),
    (["--method", "bees-simple", "--constraint", "x1==x2"], -1.2, 1e-7),
    (["--method", "de", "--constraint", "x1==x2"], -1.2, 1e-7),
])
def test_a_plugin_returns_constraints(
        run: Runner, disc: list[object], more: list[object], best: float, tolerance: float) -> None:
    result = run(*disc, *more, ranks=RANKS[-1])
    assert result["best_value"] == pytest.approx(best, abs=tolerance) and np.hypot(*result["best_point"]) <= 1
    assert sum(map(int, re.findall(r"scored (\d+)", result.stderr))) == result["evaluations"]


def test_a_plugin_returns_two_objectives(run: Runner, disc: list[object], bbob: Path, tmp_path: Path) -> None:
    assert run(*disc, "--objectives", 2, "-o", "front.h5", "--verify", ranks=RANKS[-1])["verified"]
    x, y = datasets(tmp_path / "front.h5")["pareto_values"].T
    assert np.median(np.hypot(x, y)) > 0.98 and -0.6 <= x.min() < -0.55 and y.min() < -0.98
    assert "has 2 objectives, not 3" in run(*disc, "--objectives", 3, ranks=2, code=2)["message"]
    words = optimize_bbob.problem_words(bbob, 1, 1, 2)
    assert "quadriga_plugin_outputs" in run("optimize", *words, "--objectives", 2, code=2)["message"]
