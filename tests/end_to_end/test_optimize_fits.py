"""Fits as people bring them: with names, no bounds, outliers, gaps and dates. SciPy is the reference."""

import csv
import datetime
import sys
import xml.etree.ElementTree as ElementTree
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.optimize
from batch_support import datasets
from conftest import BIN, DATA, RANKS, ROOT, Run

sys.path.append(str(ROOT / "bench"))
import optimize_problems  # noqa: E402

Runner = Callable[..., Run]

T = np.linspace(0, 9, 30)
Y = 250 * np.exp(-T / 3) + 20 + np.random.default_rng(1).normal(size=len(T))
DECAY = ["optimize", "--fit", "y = a*exp(-t/tau) + c", "--data", "decay.csv", "--evaluations", 8000, "--parameters"]


def decay(t: np.ndarray, a: float, tau: float, c: float) -> np.ndarray:
    return a * np.exp(-t / tau) + c


@pytest.fixture
def table(tmp_path: Path) -> Callable[..., None]:
    def write(y: np.ndarray = Y) -> None:
        (tmp_path / "decay.csv").write_text("t,y\n" + "".join(f"{a},{b}\n" for a, b in zip(T, y)))

    write()
    return write


@pytest.mark.parametrize("name", ["BoxBOD", "MGH10", "Nelson", "Rat43", "Growth", "Saturation"])
def test_regressions_need_no_bounds_or_starts(run: Runner, data: Path, name: str) -> None:
    problems = [each for each in optimize_problems.regressions(DATA / "optimize") if each.path.stem == name]
    if not problems:
        pytest.skip("it is among the other set of data")
    result = run("optimize", "--fit", problems[0].model, "--data", problems[0].path, "--verify")
    assert problems[0].is_reached_by(result["best_value"]) and result["verified"]


@pytest.mark.parametrize("method", ["bees", "bees-simple"])
def test_bees_need_no_bounds_either(run: Runner, table: Callable[..., None], method: str) -> None:
    result = run(*DECAY[:5], "--parameters", "a,tau,c", "--method", method)
    assert result["best_point"] == pytest.approx(scipy.optimize.curve_fit(decay, T, Y, [200, 2, 10])[0], rel=1e-6)


def test_named_parameters_are_reported_in_a_table_a_csv_and_a_plot(
        run: Runner, launch: Runner, table: Callable[..., None], tmp_path: Path) -> None:
    best, covariance = scipy.optimize.curve_fit(decay, T, Y, [250, 3, 20], ftol=1e-14)
    errors = np.sqrt(np.diag(covariance))
    for _ in range(2):  # Both outputs count as earlier results.
        result = run(*DECAY, "a, tau, c", "-o", "fit.csv", "--plot", "fit.svg", "--verify", ranks=RANKS[-1])
    assert result["parameters"] == pytest.approx(dict(zip(["a", "tau", "c"], best)), rel=1e-7) and result["verified"]
    assert list(result["parameter_errors"].values()) == pytest.approx(errors, rel=1e-5)
    curve = np.genfromtxt(tmp_path / "fit.csv", delimiter=",", names=True)
    np.testing.assert_allclose([curve["t"], curve["observed"], curve["fitted"], curve["residual"]],
                               [T, Y, decay(T, *best), Y - decay(T, *best)], atol=1e-5)
    assert {"Residual", "t", "fit"} <= {item.text for item in ElementTree.parse(tmp_path / "fit.svg").iter()}
    printed = launch(BIN / "quadriga-optimize", *DECAY[1:], "a,tau,c", "-o", "fit.h5").stdout.splitlines()[-1].split()
    correlations = covariance / np.outer(errors, errors)
    assert printed[0] == "c"
    assert list(map(float, printed[1:])) == pytest.approx([best[2], errors[2], *correlations[2, :2]], abs=1e-3)
    np.testing.assert_allclose(datasets(tmp_path / "fit.h5")["correlations"], correlations, atol=1e-5)


def test_parameters_take_starts_bounds_constraints_and_integers_by_name(
        run: Runner, table: Callable[..., None]) -> None:
    result = run(*DECAY, "a=0:inf,tau=2,c=1:0:5", "--integer", "a", "--constraint", "tau<=3.2", "--verify")
    assert result["active"] == ["c <= 5", "tau<=3.2"] and result["parameters"]["a"] % 1 == 0 and result["verified"]


@pytest.mark.parametrize("loss", ["soft-l1", "huber", "cauchy"])
def test_robust_losses_are_those_of_scipy(run: Runner, table: Callable[..., None], loss: str) -> None:
    spoilt = Y + 200 * (np.arange(len(T)) % 11 == 5)
    table(spoilt)
    how = {"method": "trf", "loss": loss.replace("-", "_"), "f_scale": 1.5, "ftol": 1e-15, "xtol": 1e-15, "gtol": 1e-15}
    fit = scipy.optimize.least_squares(lambda b: (decay(T, *b) - spoilt) / 2, [250, 3, 20], **how)
    _, covariance = scipy.optimize.curve_fit(decay, T, spoilt, fit.x, np.full(len(T), 2), **how)
    result = run(*DECAY, "a,tau,c", "--loss", loss, "--loss-scale", 1.5, "--sigma", 2, "--verify")
    assert result["best_point"] == pytest.approx(fit.x, rel=1e-6) and result["verified"]
    assert result["best_value"] == pytest.approx(2 * fit.cost, rel=1e-10)
    assert result["standard_errors"] == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-4)


def test_sigma_may_be_a_formula(run: Runner, table: Callable[..., None]) -> None:
    best, covariance = scipy.optimize.curve_fit(decay, T, Y, [250, 3, 20], np.sqrt(Y) + T, True, ftol=1e-14)
    result = run(*DECAY, "a,tau,c", "--sigma", "sqrt(y) + t")
    assert result["best_point"] == pytest.approx(best, rel=1e-6)
    assert result["unscaled_errors"] == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-5)


LINE = ["optimize", "--fit", "y = m*t + b", "--parameters", "m,b", "--evaluations", 500, "--data"]


def test_rows_with_missing_values_are_skipped_only_if_asked(run: Runner, tmp_path: Path) -> None:
    (tmp_path / "gaps.csv").write_text("t,y,remark\n0,,a\n1,3,\nNA,4,b\n2,5,c\n3,#N/A,d\n4,9,NaN\n5,nan,\n6\n")
    with h5py.File(tmp_path / "gaps.h5", "w") as file:
        file["t"], file["y"] = [0, 1, np.nan, 2, 3, 4, 5, 6], [np.nan, 3, 4, 5, np.nan, 9, np.nan, np.nan]
    assert "gaps.csv:2" in run(*LINE, "gaps.csv", code=2)["message"]
    for name in ["gaps.csv", "gaps.h5"]:
        result = run(*LINE, name, "--missing", "skip", ranks=RANKS[-1])
        assert result["best_point"] == pytest.approx([2, 1]) and result["rows"] == 3
        assert any("skipped 5 rows" in note for note in result["notes"])
    (tmp_path / "words.csv").write_text("t,y\n0,1\n1,3\n2,five\n")
    assert "'five'" in run(*LINE, "words.csv", "--missing", "skip", code=2)["message"]


@pytest.mark.parametrize("dates", [
    ["2024-03-01", "2024-02-27", "2025-01-01"],
    ["2024-03-01 06:00", "2024-02-27T12:30:15.500", "2025-01-01"],
    ["2024-03-01T06:00:00+00:00", "2024-02-28T01:00:00+05:30", "2025-01-01T00:00-08:00"]])
def test_dates_count_in_days(run: Runner, tmp_path: Path, dates: list[str]) -> None:
    times = [datetime.datetime.fromisoformat(date) for date in dates]
    origin = datetime.datetime(2024, 2, 27, tzinfo=times[0].tzinfo)
    with open(tmp_path / "dates.csv", "w", newline="") as file:
        days = [(time - origin) / datetime.timedelta(days=1) for time in times]
        csv.writer(file).writerows([("t", "y"), *((date, 2 * day + 1) for date, day in zip(dates, days))])
    result = run(*LINE, "dates.csv")
    assert result["best_point"] == pytest.approx([2, 1], abs=1e-10)
    assert any("days since 2024-02-27 00:00" in note for note in result["notes"])


@pytest.mark.parametrize("first, second, cause", [
    ("2024-01-01", "2023-02-29", "expected a date"), ("2024-01-01", "5", "expected a date"),
    ("2024-01-01", "2024-01-02T00:00Z", "time zone"), ("01/02/2024", "02/02/2024", "write dates as 2024-03-01")])
def test_a_column_of_dates_holds_nothing_else(run: Runner, tmp_path: Path, first: str, second: str, cause: str) -> None:
    (tmp_path / "dates.csv").write_text(f"t,y\n{first},1\n{second},2\n")
    assert cause in run(*LINE, "dates.csv", ranks=2, code=2)["message"]


@pytest.mark.parametrize("words, cause", [
    (["a,tau,c,t"], "'t' is both a column and a parameter"),
    (["a,tau,c,a"], "two parameters"),
    (["a,tau"], "'c' is not known; the parameters are 'a', 'tau'"),
    (["a,tau,c=9:0:5"], "start of c is outside"),
    (["a,tau,2c"], "starts with no digit"),
    (["a,tau,c", "--bounds=0:1,0:1"], "--parameters names 3"),
    (["a,tau,c", "--sigma", "a*y"], "--sigma: 'a' is not known"),
    (["a,tau,c", "--sigma", "t"], "row 1"),
    (["a,tau,c", "--sigma", "e"], "has no column 'e'"),
])
def test_bad_fits_are_refused(run: Runner, table: Callable[..., None], words: list[object], cause: str) -> None:
    assert cause in run(*DECAY, *words, ranks=2, code=2)["message"]
