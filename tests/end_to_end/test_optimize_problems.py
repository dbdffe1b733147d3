"""Fits, clusters and plugins, against published results and SciPy."""

import gzip
import re
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ElementTree

import h5py
import numpy as np
import pytest
import scipy.optimize
import scipy.spatial
from batch_support import datasets
from conftest import DATA, RANKS, ROOT

sys.path.append(str(ROOT / "bench"))
import optimize_problems  # noqa: E402

RINGDOWN = ["optimize", "--config", ROOT / "inputs/optimize.toml"]
TABLE = ROOT / "inputs/ringdown.csv"


@pytest.mark.parametrize("problem", optimize_problems.regressions(DATA / "optimize") or [None],
                         ids=lambda problem: problem and problem.path.stem)
def test_nist_regressions_reach_their_certified_values(run, data, problem):
    # The target only saves time: the search is the default one, cut short.
    target = max(problem.squares * (1 + 1e-9), 1e-20)
    result = run("optimize", *problem.arguments(), "--target", target, "--verify")
    assert problem.is_reached_by(result["best_value"]) and result["verified"]
    if problem.squares > 1e-20:
        # Terms of a sum may swap. Nine digits of the sum leave about four of the parameters.
        assert sorted(result["standard_errors"]) == pytest.approx(sorted(problem.errors), rel=5e-3)
        assert sorted(result["best_point"]) == pytest.approx(sorted(problem.parameters), rel=5e-3)


def test_a_weighted_fit_agrees_with_scipy_from_the_true_parameters(run, tmp_path):
    def model(t, a, decay, frequency, phase, offset):
        return a * np.exp(-t / decay) * np.cos(2 * np.pi * frequency * t + phase) + offset

    t, volts, sigma = np.loadtxt(TABLE, delimiter=",", skiprows=2, unpack=True)
    best, covariance = scipy.optimize.curve_fit(model, t, volts, [1.8, 4.5, 0.62, 0.8, 0.25], sigma, ftol=1e-14)
    result = run(*RINGDOWN, "--data", TABLE, "-o", "fit.h5", "--plot", "fit.svg")
    assert result["best_point"] == pytest.approx(best, rel=1e-6)
    assert result["best_value"] == pytest.approx(np.sum(((volts - model(t, *best)) / sigma)**2), rel=1e-10)
    assert result["standard_errors"] == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-5)  # It takes differences.
    stored = datasets(tmp_path / "fit.h5")
    np.testing.assert_allclose(stored["covariance"], covariance, rtol=1e-4)
    np.testing.assert_allclose(stored["fitted"], model(t, *result["best_point"]), atol=1e-14)
    np.testing.assert_allclose(stored["fitted"] + stored["residuals"], volts, atol=1e-14)
    assert {"t", "data", "fit"} <= {item.text for item in ElementTree.parse(tmp_path / "fit.svg").iter()}


def test_a_fit_with_no_valid_point_has_no_errors(run):
    result = run("optimize", "--fit", "volts = sqrt(b1) + b2*t", "--data", TABLE, "--bounds=-2:-1", "--iterations", 2,
                 code=1)
    assert (result["status"], result["standard_errors"]) == ("no_valid_point", [None, None])


def test_a_table_may_be_gzipped_or_hdf5(run, tmp_path):
    records = np.genfromtxt(TABLE, delimiter=",", skip_header=1, names=True)
    (tmp_path / "table.gz").write_bytes(gzip.compress(TABLE.read_bytes()))
    with h5py.File(tmp_path / "table.h5", "w") as file:
        file["records"] = records
        for name in records.dtype.names:
            file.create_dataset(f"columns/{name}", data=records[name][:, None], dtype=">f8", compression="gzip")
            file[f"short/{name}"] = records[name][:70 + len(name)]
            file[f"spoilt/{name}"] = records[name] * np.where(np.arange(80) == 7, np.nan, 1)
    words = [*RINGDOWN, "--iterations", 1, "--population", 8, "--data"]
    expected = run(*words, TABLE)["best_point"]
    for name in ["table.gz", "table.h5:/records", "table.h5:/columns"]:
        assert run(*words, name, ranks=RANKS[-1])["best_point"] == expected
    for name, cause in [("/short", "has 71 values, but the others have 75"), ("/spoilt", "nan at index 7"),
                        ("/columns/t", "has no named columns"), ("/", "the columns 'columns', 'records'")]:
        assert cause in run(*words, f"table.h5:{name}", ranks=2, code=2)["message"]


@pytest.mark.parametrize("atoms", [17, 26, 38, 55])
def test_clusters_reach_the_listed_energy(run, data, atoms):
    energy = optimize_problems.cluster_energies(data / "optimize")[atoms]
    result = run("optimize", "--function", "lennard-jones", "--atoms", atoms, f"--target={energy + 1e-6}")
    distances = scipy.spatial.distance.pdist(np.reshape(result["best_point"], (atoms, 3)))
    assert 4 * np.sum(distances**-12 - distances**-6) == pytest.approx(energy, abs=1e-6)


PLUGIN = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "plugin.h"
static long long scored;
static double shift;
int quadriga_plugin_version(void) { return VERSION; }
int quadriga_plugin_open(quadriga_plugin_setup* setup) {
  if (!setup->argument[0]) return strcpy(setup->message, "give the shift") != 0;
  shift = atof(setup->argument);
  setup->wants_host_memory = 1;
  return 0;
}
int quadriga_plugin_score(void* state, quadriga_plugin_batch const* batch) {
  if (shift > 9) return strcpy(batch->message, "the licence has run out") != 0;
  for (int i = 0; i < batch->count; ++i, ++scored) {
    batch->values[i] = 0;
    for (int d = 0; d < batch->dimension; ++d)
      batch->values[i] += pow(batch->points[i * batch->point_stride + d * batch->coordinate_stride] - shift * d, 2);
  }
  return 0;
}
void quadriga_plugin_close(void* state) { fprintf(stderr, "scored %lld\n", scored); }
"""


def test_a_plugin_in_c(run, tmp_path):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    (tmp_path / "bowl.c").write_text(PLUGIN)
    builds = {"bowl": "-DVERSION=1", "later": "-DVERSION=2", "empty": "-DVERSION=1 -Dquadriga_plugin_score=f"}
    for name, options in builds.items():
        subprocess.run(["cc", "-shared", "-fPIC", *options.split(), "-I", ROOT / "io/optimize", "bowl.c", "-lm",
                        "-o", f"{name}.so"], cwd=tmp_path, check=True)
    words = ["optimize", "--bounds=-3:3", "--evaluations", 2000, "--plugin"]
    good = [*words, "bowl.so", "--dim", 3, "--plugin-arg", 0.5]
    result = run(*good, ranks=RANKS[-1])
    assert result["best_point"] == pytest.approx([0, 0.5, 1], abs=1e-8)
    assert sum(map(int, re.findall(r"scored (\d+)", result.stderr))) == result["evaluations"]
    assert run(*good, "--verify")["best_point"] == result["best_point"]
    for more, cause in [(["bowl.so", "--dim", 3], "give the shift"), (["bowl.so", "--plugin-arg", 1], "give --dim"),
                        (["later.so"], "version 2"), (["empty.so"], "no function quadriga_plugin_score"),
                        (["bowl.c"], "cannot be loaded"), (["absent.so"], "No such file")]:
        assert cause in run(*words, *more, ranks=2, code=2)["message"]
    assert "licence" in run(*words, "bowl.so", "--dim", 3, "--plugin-arg", 10, ranks=2, code=3)["message"]
