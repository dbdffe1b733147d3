"""The reference problems of quadriga-optimize, from a folder with nist_strd_nls/*.dat and lj_cluster_minima.csv."""

import csv
import dataclasses
import pathlib
import re


@dataclasses.dataclass
class Regression:
    """One of NIST's nonlinear regressions. The program reads its table from the file as it is."""

    path: pathlib.Path
    model: str
    bounds: list[tuple[float, float]]
    parameters: list[float]
    errors: list[float]
    squares: float

    def arguments(self) -> list[str]:
        ranges = ",".join(f"{lower!r}:{upper!r}" for lower, upper in self.bounds)
        return ["--fit", self.model, "--data", str(self.path), f"--bounds={ranges}"]

    def is_reached_by(self, squares: float) -> bool:
        """To 6 digits. The data of Lanczos1 are exact but for rounding, so its sum is rounding too."""
        return squares < 1e-20 if self.squares < 1e-20 else abs(squares / self.squares - 1) < 1e-6


def bounds_round(first: float, second: float, certified: float) -> tuple[float, float]:
    """From a tenth of the smaller start to ten times the larger, and on both sides of 0 if the signs disagree."""
    small, large = sorted([abs(first), abs(second)])
    if first * second < 0 or first * certified < 0:
        return -10 * large, 10 * large
    return (small / 10, 10 * large) if first > 0 else (-10 * large, -small / 10)


def read_regression(path: pathlib.Path) -> Regression:
    text = path.read_text()
    model = re.findall(r"^ +((?:y|log\[y\]) += .*?)\+ +e$", text, re.MULTILINE | re.DOTALL)[0]
    rows = [[float(word) for word in row.split()] for row in re.findall(r"^ +b\d+ = (.*)$", text, re.MULTILINE)]
    squares = float(re.findall(r"^Residual Sum of Squares: +(\S+)", text, re.MULTILINE)[0])
    return Regression(path, " ".join(model.split()), [bounds_round(*row[:3]) for row in rows], [row[2] for row in rows],
                      [row[3] for row in rows], squares)


def regressions(folder: pathlib.Path) -> list[Regression]:
    return [read_regression(path) for path in sorted(folder.glob("nist_strd_nls/*.dat"))]


def cluster_energies(folder: pathlib.Path) -> dict[int, float]:
    with open(folder / "lj_cluster_minima.csv", newline="") as file:
        return {int(row["atoms"]): float(row["energy"]) for row in csv.DictReader(file)}
