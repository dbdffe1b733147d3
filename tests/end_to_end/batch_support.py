"""Long runs of each kind, and ways to start, signal and compare them."""

import contextlib
import os
import pathlib
import signal
import subprocess

import h5py
import numpy as np
from conftest import BIN, ENVIRONMENT, ROOT, Run

SPECTRA = ROOT / "inputs/toy_cls.txt"

# Each takes far longer than a test waits.
ENDLESS = {
    "solve": ["solve", "gen:dense-symmetric:1500", "--method", "lsqr", "--rtol", 0, "--ls-tol", 0],
    "sht": ["sht", "simulate", SPECTRA, "--grid", "healpix:16", "--count", "1e7"],
    "graph": ["graph", "betweenness", "gen:grid:700"],
}


def datasets(path):
    """Every dataset of a file, read to its end, by name."""
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, item: found.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None)
    return found


def assert_same_result(path, expected, backend="openmp"):
    """To the bit, but where a GPU adds with atomics, whose order varies."""
    one, other = datasets(path), datasets(expected)
    assert one.keys() == other.keys() and one
    for name, values in other.items():
        rounding = 0 if backend == "openmp" or values.dtype.kind == "i" else 100 * np.finfo(values.dtype).eps
        size = np.abs(values).max(initial=0)
        np.testing.assert_allclose(one[name], values, rtol=0, atol=rounding * size, err_msg=name)


class Running:
    """A program that has said where it runs, and so has started its work."""

    def __init__(self, process):
        self.process, self.said = process, ""
        self.wait_for("back end")

    def wait_for(self, words):
        while words not in self.said:
            line = self.process.stderr.readline()
            assert line, self.said
            self.said += line

    def ranks(self):
        tasks = pathlib.Path(f"/proc/{self.process.pid}/task").iterdir()
        return [int(child) for task in tasks for child in (task / "children").read_text().split()]

    def kill(self):
        with contextlib.suppress(OSError):
            for process in [*self.ranks(), self.process.pid]:
                os.kill(process, signal.SIGKILL)

    def end(self):
        stdout, stderr = self.process.communicate(timeout=60)
        return Run(self.process.returncode, stdout, self.said + stderr)


@contextlib.contextmanager
def running(folder, program, *arguments, ranks=1):
    words = ["mpirun", "-n", ranks, BIN / f"quadriga-{program}", *arguments, "--json"]
    with subprocess.Popen([str(word) for word in words], cwd=folder, env={**os.environ, **ENVIRONMENT}, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        job = Running(process)
        try:
            yield job
        finally:
            if process.poll() is None:
                job.kill()
