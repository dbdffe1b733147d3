"""A polish leaves a smooth minimum right to about the root of the machine's precision."""

import threading

import numpy as np
import pytest
import quadriga
import scipy.optimize
from problems import noise

BOUNDS = [(-2, 2)] * 3
CENTRE = np.array([1, -0.5, 0.25])
T = np.linspace(0, 10, 40)
DATA = {"t": T, "y": 3 * np.exp(-T / 2) + 0.5 + 0.01 * noise(40)}
MODEL = "y = a*exp(-t/tau) + c"


def bowl(x):
    return ((x - CENTRE)**2).sum(-1)


def test_a_formulas_result_is_the_programs(program):
    options = {"constraint": "x1+x2<=1", "evaluations": 3000, "seed": 2, "verify": True}
    summary, datasets = program("optimize", formula="(x1-1)^2 + sin(5*x2)", bounds="-2:2", **options)
    result = quadriga.minimize("(x1-1)^2 + sin(5*x2)", (-2, 2), **options)
    assert result.verified and set(summary) - set(result.summary) == {"peak_memory_bytes"}
    assert result.x.tolist() == summary["best_point"] and result.fun == summary["best_value"]
    assert result.history.tolist() == datasets["history"].tolist()


def test_a_function_of_one_point_within_its_budget():
    points = []

    def function(x):
        points.append(x)
        return bowl(x)

    result = quadriga.minimize(function, scipy.optimize.Bounds([-2] * 3, [2] * 3), evaluations=300)
    np.testing.assert_allclose(result.x, CENTRE, atol=1e-6)
    assert len(points) == result.evaluations <= 300 and min(map(bowl, points)) == result.fun
    assert "the budget is 1000 evaluations" in quadriga.minimize(lambda x: x[0]**2, [(-1, 2)], target=1e-3).notes[0]


def test_a_function_of_a_batch_gets_the_librarys_arrays(library):
    centre = library.array(CENTRE)

    def function(x):
        assert library.owns(x) and x.shape[1] == 3
        x -= centre
        return (x**2).sum(1)

    result = quadriga.minimize(function, library.array(BOUNDS), vectorized=True, method="cmaes", population=64,
                               iterations=60, constraints=lambda x: x[:, 0] - 0.5)
    np.testing.assert_allclose(result.x, [0.5, -0.5, 0.25], atol=1e-3)
    assert result.feasible and result.violation == 0


def test_constraints_of_both_kinds_integers_and_invalid_points():
    result = quadriga.minimize(lambda x: np.nan if x[2] < 0 else bowl(x), BOUNDS, integer=["x3"], evaluations=1500,
                               constraints=[lambda x: x[0] - 0.5, "x2 >= 0"])
    np.testing.assert_allclose(result.x, [0.5, 0, 0], atol=1e-4)
    with pytest.warns(quadriga.QuadrigaWarning, match="meets the constraints"):
        assert quadriga.minimize(bowl, BOUNDS, constraints=lambda x: 1, evaluations=50).status == "infeasible"


def test_a_callback_sees_the_best_so_far_and_can_stop():
    seen = []

    def callback(result):
        seen.append(result)
        return result.fun < 1e-3

    result = quadriga.minimize(bowl, BOUNDS, callback=callback, method="de", population=20, iterations=1000)
    assert result.status == "stopped" and result.fun == seen[-1].fun < 1e-3 <= seen[-2].fun
    assert all(bowl(one.x) == one.fun for one in seen) and result.evaluations == seen[-1].evaluations


@pytest.mark.parametrize("where", ["objective", "constraint", "callback"])
def test_an_exception_reaches_the_caller_with_its_traceback(where):
    def fail(_):
        raise ZeroDivisionError(where)

    options = {"constraint": {"constraints": fail}, "callback": {"callback": fail}}.get(where, {})
    with pytest.raises(ZeroDivisionError, match=where) as error:
        quadriga.minimize(fail if where == "objective" else bowl, BOUNDS, **options)
    assert error.traceback[-1].name == "fail"


@pytest.mark.parametrize("function", [lambda x: (x[0]**2, (x[0] - 1)**2), ["x1^2", "(x1-1)^2"]])
def test_a_pareto_front(function):
    result = quadriga.minimize(function, [(-3, 3)], evaluations=2000, **{"objectives": 2} if callable(function) else {})
    x = result.pareto_points[:, 0]
    assert len(x) >= 20 and x.min() == pytest.approx(0, abs=0.05) and x.max() == pytest.approx(1, abs=0.05)
    np.testing.assert_allclose(result.pareto_values, np.c_[x**2, (x - 1)**2], rtol=1e-14)


@pytest.mark.parametrize("options", [{"evaluations": 200}, {"method": "cmaes", "population": 12, "iterations": 20}])
def test_ask_and_tell_is_the_same_search(options):
    optimizer = quadriga.Optimizer(BOUNDS, told_constraints=1, **options)
    while not optimizer.done:
        points = optimizer.ask()
        with pytest.raises(ValueError, match="values: needs 1 real number for each"):
            optimizer.tell(np.zeros(len(points) + 1), points[:, 0])
        assert quadriga.solve(np.eye(1), [2]).x == 2
        optimizer.tell([bowl(x) for x in points], points[:, 0] - 0.5)
    expected = quadriga.minimize(bowl, BOUNDS, vectorized=True, constraints=lambda x: x[:, 0] - 0.5, **options)
    assert optimizer.result.x.tolist() == expected.x.tolist() and optimizer.result.evaluations == expected.evaluations
    with pytest.raises(ValueError, match="ended"):
        optimizer.ask()


def test_an_optimizer_that_is_dropped_ends_its_thread():
    before = threading.active_count()
    optimizer = quadriga.Optimizer(BOUNDS, method="de")
    values = bowl(optimizer.ask())
    optimizer.tell(values)
    assert optimizer.result.fun == values.min() and threading.active_count() == before + 1
    del optimizer
    assert threading.active_count() == before
    with pytest.raises(ValueError, match="--method"):
        quadriga.Optimizer(BOUNDS, method="newton")


def test_a_fit_is_scipys(library):
    sigma = 0.01 + T / 1000
    expected, covariance = scipy.optimize.curve_fit(lambda t, a, tau, c: a * np.exp(-t / tau) + c, T, DATA["y"],
                                                    sigma=sigma)
    result = quadriga.fit(MODEL, {name: library.array(column) for name, column in DATA.items()}, "a,tau,c", sigma=sigma,
                          evaluations=20000)
    assert list(result.parameters) == ["a", "tau", "c"]
    np.testing.assert_allclose(result.x, expected, rtol=1e-6)
    np.testing.assert_allclose(result.covariance, covariance, rtol=1e-3)  # SciPy's is by finite differences.
    np.testing.assert_allclose(result.fitted + result.residuals, DATA["y"])


def test_a_fit_to_a_data_frame_with_a_gap():
    frame = pytest.importorskip("pandas").DataFrame({**DATA, "remark": "text"})
    frame.loc[3, "y"] = np.nan
    result = quadriga.fit(MODEL, frame, {"a": None, "tau": 1, "c": (0.6, 1)}, missing="skip", evaluations=20000)
    assert result.rows == 39 and result.parameters["c"] == 0.6 and result.active == ["c >= 0.6"]
    with pytest.raises(ValueError, match="data: the column 'y' has nan at index 3"):
        quadriga.fit(MODEL, frame, ["a", "tau", "c"])
    with pytest.raises(ValueError, match="'remark' holds no numbers"):
        quadriga.fit("t = b1*remark", frame)


@pytest.mark.parametrize("work, message", [
    (lambda: quadriga.minimize(bowl), "number of variables"),
    (lambda: quadriga.minimize(bowl, [(1, 0)]), "upper end first"),
    (lambda: quadriga.minimize(bowl, [(0, np.inf)]), "not a finite number"),
    (lambda: quadriga.minimize(bowl, [1, 2, 3]), "a pair"),
    (lambda: quadriga.minimize(lambda x: x, BOUNDS), "returned 3 numbers"),
    (lambda: quadriga.minimize(lambda x: None, BOUNDS), "numbers"),
    (lambda: quadriga.minimize(lambda x: x.sum(), BOUNDS, vectorized=True), "returned the shape"),
    (lambda: quadriga.minimize("x1+", (0, 1)), "--formula"),
    (lambda: quadriga.minimize(bowl, BOUNDS, integer=[0]), "name the variables"),
    (lambda: quadriga.minimize("x1", (0, 1), constraints=bowl), "a constraint is"),
    (lambda: quadriga.minimize(bowl, BOUNDS, log="a.csv"), "--log"),
    (lambda: quadriga.fit(MODEL, {"t": T, "y": T[1:]}, "a,tau,c"), "but the others have"),
    (lambda: quadriga.fit(bowl, DATA), "equation")])
def test_bad_input(work, message):
    with pytest.raises(ValueError, match=message):
        work()
