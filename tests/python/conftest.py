"""Tests the package that is on PYTHONPATH, beside the programs in QUADRIGA_BIN."""

import json
import os
import runpy
import subprocess
import sys
import types

import h5py
import numpy as np
import pytest
import quadriga

END_TO_END = runpy.run_path(os.path.join(os.path.dirname(__file__), "../end_to_end/conftest.py"))
ROOT, BIN, RANKS = END_TO_END["ROOT"], END_TO_END["BIN"], END_TO_END["RANKS"]
launch, ranks = END_TO_END["launch"], END_TO_END["ranks"]
os.environ.update(END_TO_END["ENVIRONMENT"])
os.environ["PYTHONPATH"] = ":".join(map(os.path.abspath, filter(None, os.environ.get("PYTHONPATH", "").split(":"))))
ON_GPU = quadriga.backend == "cuda"


def _library(name):
    if name == "numpy":
        return types.SimpleNamespace(array=np.asarray, numpy=np.asarray, sparse=lambda a: a,
                                     owns=lambda x: isinstance(x, np.ndarray))
    if name == "cupy":
        cupy, sparse = pytest.importorskip("cupy"), pytest.importorskip("cupyx.scipy.sparse")
        return types.SimpleNamespace(array=cupy.asarray, numpy=cupy.asnumpy, sparse=sparse.csr_matrix,
                                     owns=lambda x: isinstance(x, cupy.ndarray))
    torch, device = pytest.importorskip("torch"), name.removeprefix("torch-")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return types.SimpleNamespace(
        array=lambda x: torch.tensor(np.array(x), device=device), numpy=lambda x: x.detach().cpu().numpy(),
        sparse=lambda a: torch.sparse_csr_tensor(a.indptr, a.indices, a.data, a.shape, device=device),
        owns=lambda x: isinstance(x, torch.Tensor) and x.device.type == device)


@pytest.fixture(params=["numpy", "torch-cpu"] + ["cupy", "torch-cuda"] * ON_GPU)
def library(request):
    """Makes arrays and sparse matrices of one library on one device, and tells and converts them."""
    return _library(request.param)


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    module.manual_seed(0)
    return module


@pytest.fixture
def device(torch):
    return "cuda" if ON_GPU and torch.cuda.is_available() else "cpu"


@pytest.fixture
def program(launch, tmp_path):
    """program("graph", "bfs", file, source=0) runs quadriga-graph, and returns its summary and its datasets."""

    def run(name, *words, code=0, **options):
        for key, value in options.items():
            flag = "--" + key.rstrip("_").replace("_", "-")
            text = ",".join(map(str, value)) if isinstance(value, (list, tuple)) else value
            words += (flag,) if value is True else (f"{flag}={text}",)
        done = launch(BIN / f"quadriga-{name}", *words, "--json", "-o", "result.h5", "--overwrite")
        assert done.code == code, done.stderr
        datasets = {}
        if code == 0:
            with h5py.File(tmp_path / "result.h5") as file:
                paths = []
                file.visit(paths.append)
                datasets = {path: file[path][()] for path in paths if isinstance(file[path], h5py.Dataset)}
        return json.loads(done.stdout), datasets

    return run


@pytest.fixture
def script(tmp_path):
    """script(text) runs it in a new interpreter, which must exit with that code, and returns what it did."""

    def run(text, code=0, **options):
        done = subprocess.run([sys.executable, "-c", "import numpy as np, quadriga\n" + text], cwd=tmp_path, text=True,
                              capture_output=True, timeout=120, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run
