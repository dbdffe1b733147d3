"""With no options, constraints are followed, names mean one thing, and a plugin loses nothing."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from batch_support import datasets, running
from conftest import RANKS, ROOT

sys.path.append(str(ROOT / "bench"))
from optimize_constrained import PROBLEMS  # noqa: E402


@pytest.mark.parametrize("name", PROBLEMS)
def test_constrained_problems_reach_their_published_optima(run, name):
    problem = PROBLEMS[name]
    # The target only saves time: the search is the default one, cut short.
    target = problem.optimum + 1e-6 * max(abs(problem.optimum), 0.1)
    result = run("optimize", *problem.arguments(), f"--target={target}", "--seed", 7, "--verify")
    assert problem.is_reached_by(result["best_value"]) and result["feasible"] and result["verified"]


def test_a_thin_band_is_followed_and_is_active(run):
    band = "abs(x1^2+x2^2+x3^2+x4^2-40)<=1e-6"
    result = run("optimize", "--formula", "x1*x4*(x1+x2+x3)+x3", "--bounds=1:5", "--constraint", "x1*x2*x3*x4>=25",
                 "--constraint", band, "--constraint", "x2<=5", "--verify")
    assert result["best_value"] == pytest.approx(17.014017, abs=1e-6) and result["verified"]
    assert result["active"] == ["x1 >= 1", "x1*x2*x3*x4>=25", band]


def test_the_tolerance_of_an_equality_can_be_set(run):
    words = ["optimize", "--formula", "x1+x2", "--bounds=-2:2", "--evaluations", 5000, "--constraint"]
    result = run(*words, "1<=x1^2+x2^2<=1", "--precision", "single", ranks=RANKS[-1])
    assert result["best_value"] == pytest.approx(-2**0.5, abs=1e-8)
    result = run(*words, "x1^2+x2^2==1", "--constraint-tolerance", 0.125)
    assert result["best_value"] == pytest.approx(-1.5, abs=1e-10)
    assert run(*words, "x1^2+x2^2==9", code=1)["violation"] == pytest.approx(1)


def test_a_best_point_on_a_bound_is_noted(run):
    result = run("optimize", "--formula", "(x1-7)^2 + x2^2", "--bounds=-5:5", "--verify")
    assert result["active"] == ["x1 <= 5"] and any("x1 <= 5" in note for note in result["notes"])


def test_an_unused_parameter_takes_no_degree_of_freedom(run, tmp_path):
    (tmp_path / "line.csv").write_text("x,y\n0,1\n1,3\n2,4\n3,7\n")
    result = run("optimize", "--fit", "y=b1*x+b3", "--data", "line.csv", "--bounds=-9:9", "--verify")
    assert result["degrees_of_freedom"] == 2
    # The residuals are 0.1, 0.2, -0.7 and 0.4, and the squares of the centred x add up to 5.
    assert result["standard_errors"][:2] == [pytest.approx((0.7 / 2 / 5)**0.5), None]


def test_a_name_that_could_be_a_column_or_something_else_is_refused(run, tmp_path):
    (tmp_path / "table.csv").write_text("x,y,e,pi,b2,N\n1,2,1,1,1,1\n2,4,2,2,2,2\n3,6,3,3,3,3\n")
    words = ["optimize", "--data", "table.csv", "--bounds=-9:9", "--dim", 2, "--evaluations", 500, "--fit"]
    for name in ["e", "pi", "b2", "n"]:
        assert f"'{name}' could be the column or" in run(*words, f"y = b1*{name}*x", code=2)["message"]
    result = run(*words, 'y = b1*"e" + b[2]*("b2" - "pi" + 1)', "--sigma", "e")
    assert result["best_point"] == pytest.approx([2, 0], abs=1e-9)


PLUGIN = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "plugin.h"
static long long scored, last;
static double least = 1e300;
int quadriga_plugin_version(void) { return QUADRIGA_PLUGIN_VERSION; }
int quadriga_plugin_open(quadriga_plugin_setup* setup) {
  puts("opening");
  setup->wants_host_memory = 1;
  last = getenv("LAST") && setup->rank == 0 ? atoll(getenv("LAST")) : 1000000000;
  return 0;
}
int quadriga_plugin_score(void* state, quadriga_plugin_batch const* batch) {
  while (getenv("HANG")) fputs("hanging\n", stderr), sleep(1);
  if (scored + batch->count > last) return strcpy(batch->message, "the licence has run out") != 0;
  for (int i = 0; i < batch->count; ++i, ++scored) {
    batch->values[i] = 0;
    for (int d = 0; d < batch->dimension; ++d) {
      double const x = batch->points[i * batch->point_stride + d * batch->coordinate_stride] - d;
      batch->values[i] += x * x * (1 + x * x);
    }
    if (batch->values[i] < least) least = batch->values[i];
  }
  return 0;
}
void quadriga_plugin_close(void* state) { printf("scored %lld, least %.17g\n", scored, least); }
__attribute__((destructor)) static void unload(void) { puts("unloading"); }
"""


@pytest.fixture
def bowl(tmp_path):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    subprocess.run(["cc", "-shared", "-fPIC", "-I", ROOT / "io/optimize", "-x", "c", "-", "-o", tmp_path / "bowl.so"],
                   input=PLUGIN, text=True, check=True)
    return ["optimize", "--plugin", "bowl.so", "--dim", 3, "--bounds=-2:2"]


def test_a_plugin_prints_beside_the_json_and_scores_each_point_of_a_grid_once(run, bowl):
    result = run(*bowl, "--integer", "all", ranks=RANKS[-1])
    assert result["best_point"] == [0, 1, 2] and "opening" in result.stderr and "unloading" in result.stderr
    assert sum(map(int, re.findall(r"scored (\d+)", result.stderr))) == 125


@pytest.mark.parametrize("count, start", [(RANKS[-1], []), (1, ["--x0=2,-2,-2"])])
def test_a_plugin_that_fails_leaves_its_best_point_and_a_checkpoint(run, bowl, tmp_path, count, start):
    words = [*bowl, *start, "--evaluations", 9000, "-o", "best.h5", "--checkpoint", "state.h5"]
    failed = run(*words, ranks=count, code=3, environment={"LAST": "90"})
    assert "licence" in failed["message"] and "--resume" in failed["message"]
    least = min(map(float, re.findall(r"least (\S+)", failed.stderr)))
    assert (failed["best_value"], failed["checkpoint"]) == (least, "state.h5")
    for name in ["best.h5", "state.h5"]:
        assert datasets(tmp_path / name)["best_value"] == least
    result = run(*words, "--resume")
    assert result["resumed"] and result["best_point"] == pytest.approx([0, 1, 2], abs=1e-8)


def test_sigterm_ends_a_plugin_that_hangs(bowl, tmp_path, monkeypatch):
    monkeypatch.setenv("HANG", "1")
    with running(tmp_path, *bowl) as job:
        job.wait_for("hanging")
        os.kill(job.ranks()[0], signal.SIGTERM)
        ended = job.end()
    assert ended.code not in (0, 75) and "stopped by SIGTERM in the middle of a step" in ended.stderr


def test_no_output_replaces_the_file_that_a_plugin_is_given(run, bowl, tmp_path):
    run(*bowl, "--iterations", 1, "-o", "input.h5")
    assert "input" in run(*bowl, "--plugin-arg", "input.h5", "-o", "input.h5", code=2)["message"]


def test_a_title_above_the_data_is_named_in_the_notes(run, tmp_path):
    (tmp_path / "d.csv").write_text("Run of Monday\nx,y\n1,2\n2,4\n3,6\n")
    result = run("optimize", "--fit", "y=b1*x", "--data", "d.csv", "--bounds=0:9")
    assert result["best_point"] == pytest.approx([2]) and any("Run of Monday" in note for note in result["notes"])
