import h5py
import numpy as np
import pytest

FORMULAS = {
    "sphere": lambda z: z @ z,
    "ellipsoid": lambda z: np.logspace(0, 6, len(z)) @ z**2,
    "rosenbrock": lambda z: np.sum(100 * (z[1:] - z[:-1]**2)**2 + (1 - z[:-1])**2),
    "rastrigin": lambda z: np.sum(z**2 + 10 - 10 * np.cos(2 * np.pi * z)),
    "ackley": lambda z: 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(np.mean(z**2))) - np.exp(np.mean(np.cos(2 * np.pi * z))),
    "griewank": lambda z: 1 + z @ z / 4000 - np.prod(np.cos(z / np.sqrt(np.arange(1, len(z) + 1)))),
    "schwefel": lambda z: np.sum(418.9828872724337 - z * np.sin(np.sqrt(np.abs(z)))),
}


@pytest.mark.parametrize("extra", [[], ["--bounds=-4:16"], ["--instance", 7], ["--precision", "single"]])
def test_bees_solves_the_sphere(run, ranks, extra):
    result = run("optimize", "--function", "sphere", "--dim", 30, "--bounds=-10:10", "--method", "bees",
                 "--evaluations", 50600, "--verify", *extra, ranks=ranks)
    assert result["best_value"] < 1e-12
    assert (result["evaluations"], result["invalid_evaluations"], result["verified"]) == (50600, 0, True)


@pytest.mark.parametrize("function", FORMULAS)
def test_the_best_value_is_the_function_at_the_best_point(run, tmp_path, function):
    result = run("optimize", "--function", function, "--dim", 6, "--iterations", 12, "-o", "best.h5", ranks=2)
    assert result["best_value"] == pytest.approx(FORMULAS[function](np.array(result["best_point"])), rel=1e-11)
    with h5py.File(tmp_path / "best.h5") as file:
        assert list(file["best_point"]) == result["best_point"]
        assert file["best_value"][()] == file["history"][11] == result["best_value"]


def test_an_instance_is_shifted_and_rotated_as_its_result_says(run, tmp_path):
    result = run("optimize", "--function", "rosenbrock", "--instance", 2, "--bounds=0:1,5:9,-3:-2", "--iterations", 9,
                 "-o", "best.h5")
    with h5py.File(tmp_path / "best.h5") as file:
        rotation, optimum = file["rotation"][:], file["optimum"][:]
    np.testing.assert_allclose(rotation @ rotation.T, np.eye(3), atol=1e-14)
    assert np.all((optimum > [0, 5, -3]) & (optimum < [1, 9, -2]))
    expected = FORMULAS["rosenbrock"](rotation @ (result["best_point"] - optimum) + 1)
    assert result["best_value"] == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("method", ["bees", "bees-simple"])
def test_ranks_and_threads_do_not_change_the_answer(run, ranks, method):
    words = ["optimize", "--function", "griewank", "--method", method, "--iterations", 20, "--seed", 2**64 - 1]
    assert run(*words, ranks=ranks)["best_point"] == run(*words, "--kokkos-threads=3")["best_point"]


def test_missed_goals_exit_1(run, ranks):
    assert run("optimize", "--function", "sphere", "--iterations", 2, "--target", 0, ranks=ranks,
               code=1)["status"] == "target_missed"
    result = run("optimize", "--function", "sphere", "--bounds=1e200:1e201", "--iterations", 2, ranks=ranks, code=1)
    assert (result["status"], result["best_value"], result["invalid_evaluations"]) == ("no_valid_point", None, 200)


@pytest.mark.parametrize("words, cause", [
    (["--bounds=3:1"], "'3:1' has its upper end first"),
    (["--bounds=0:nan"], "'nan' is not a finite number"),
    (["--bounds=0:1,0:1", "--dim", 3], "--bounds has 2 ranges, but --dim is 3"),
    (["--population", "2e9", "--dim", 100000], "memory"),
])
def test_bad_problems_are_refused(run, words, cause):
    assert cause in run("optimize", "--function", "sphere", *words, ranks=2, code=2)["message"]
