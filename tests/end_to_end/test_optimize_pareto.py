"""Several objectives, against fronts that are known."""

import sys
import xml.etree.ElementTree as ElementTree
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from batch_support import datasets
from conftest import RANKS, ROOT, Run

sys.path.append(str(ROOT / "bench"))
from optimize_pareto import PROBLEMS, hypervolume  # noqa: E402

Runner = Callable[..., Run]

CIRCLES = ["optimize", "--objective", "x1^2 + x2^2", "--objective", "(x1-1)^2 + x2^2", "--bounds=-2:2"]


# The medians of pagmo's NSGA-II at these evaluations, or where that finds no front, 98% of the true front's volume.
@pytest.mark.parametrize("name, least", [("zdt1", 0.869), ("zdt2", 0.535), ("zdt3", 1.327), ("zdt4", 0.859),
                                         ("dtlz1", 0.135), ("dtlz2", 0.71)])
def test_the_front_of_a_standard_problem(run: Runner, tmp_path: Path, name: str, least: float) -> None:
    result = run("optimize", *PROBLEMS[name].arguments(), "--evaluations", 25000, "-o", "front.h5", "--verify")
    assert hypervolume(datasets(tmp_path / "front.h5")["pareto_values"].tolist(), PROBLEMS[name].reference) > least
    assert result["verified"] and result["evaluations"] <= 25000


@pytest.mark.parametrize("method", ["nsga2", "nsga3", "bees", "bees-simple"])
def test_a_constrained_front_is_the_same_on_any_ranks_and_after_a_stop(
        run: Runner, tmp_path: Path, method: str) -> None:
    words = [*CIRCLES, "--constraint", "x2>=0.5", "--method", method, "--population", 50, "--iterations", 200]
    run(*words, "-o", "whole.h5")
    run(*words, "-o", "parts.h5", "--time-limit", 0, ranks=2, code=75)
    assert run(*words, "-o", "parts.h5", "--resume", "--verify", ranks=RANKS[-1])["verified"]
    whole = datasets(tmp_path / "whole.h5")
    np.testing.assert_equal(datasets(tmp_path / "parts.h5"), whole)
    x, y = whole["pareto_points"].T
    np.testing.assert_allclose(whole["pareto_values"].T, [x**2 + y**2, (x - 1)**2 + y**2], rtol=1e-14)
    assert 0.5 <= y.min() and np.median(y) < 0.52 and np.diff([0, *x, 1]).max() < 0.1


def test_equalities_integers_and_maxima(run: Runner, tmp_path: Path) -> None:
    run("optimize", "--objective", "x1", "--objective", "x2", "--bounds=0:4", "--integer", "x1", "--constraint",
        "x1^2+x2^2==16", "--maximize", "--iterations", 10, "-o", "front.csv", "--plot", "front.svg", ranks=RANKS[-1])
    rows = np.loadtxt(tmp_path / "front.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(rows[:, 2:], [(x, (16 - x * x)**0.5) for x in range(4, -1, -1)], atol=2e-4)
    assert {"x1", "x2"} <= {item.text for item in ElementTree.parse(tmp_path / "front.svg").iter()}


def test_ten_objectives_from_a_deck(run: Runner, tmp_path: Path) -> None:
    """The squared distances from the ten unit vectors, whose front is the simplex between those."""
    objectives = [f"sum(i=1:n, x[i]^2) - 2*x{k} + 1" for k in range(1, 11)]
    (tmp_path / "ten.toml").write_text(f'objective = {objectives}\nbounds = "0:1"\ndim = 10\niterations = 150\n')
    result = run("optimize", "--config", "ten.toml", "-o", "front.h5", "--plot", "front.svg", "--verify")
    assert (result["found_by"], result["objectives"], result["verified"]) == ("nsga3", 10, True)
    # The coordinates add up to 1 on the front, and to 5 at the start.
    assert np.median(datasets(tmp_path / "front.h5")["pareto_points"].sum(axis=1)) == pytest.approx(1, abs=0.4)
    assert "Objective" in {item.text for item in ElementTree.parse(tmp_path / "front.svg").iter()}


def test_sorting_takes_no_memory_for_pairs(run: Runner) -> None:
    """One bit for each pair of 40,000 would be 200 MB."""
    small, large = (run(*CIRCLES, "--population", size, "--iterations", 2)["peak_memory_bytes"] for size in (20, 20000))
    assert large - small < 30e6


def test_a_front_with_no_feasible_or_valid_point_exits_1(run: Runner, tmp_path: Path) -> None:
    ranks = RANKS[-1]
    result = run(*CIRCLES, "--constraint", "x1>=3", "--iterations", 30, ranks=ranks, code=1)
    assert (result["status"], result["pareto_size"], result["violation"]) == ("infeasible", 1, pytest.approx(1))
    result = run(*CIRCLES, "--objective", "sqrt(x1-3)", "--iterations", 2, "-o", "x.h5", "--plot", "x.svg", ranks=ranks,
                 code=1)
    assert result["status"] == "no_valid_point" and datasets(tmp_path / "x.h5")["pareto_values"].shape == (0, 3)


@pytest.mark.parametrize("words, cause", [
    (["--objective", "x1"] * 9, "the limit is 10"),
    (["--target", 0], "has no target"),
    (["--population", 100, "--evaluations", 50], "more than the budget"),
    (["--objective", "x1 +"], "--objective: the formula ends"),
])
def test_bad_fronts_are_refused(run: Runner, words: list[object], cause: str) -> None:
    assert cause in run(*CIRCLES, *words, ranks=2, code=2)["message"]
