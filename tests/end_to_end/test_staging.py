"""With --gpu-aware-mpi off, messages are staged in host buffers, in a CPU build too. The results must not change."""

import numpy as np
import pytest
from batch_support import datasets

COMMANDS = [
    "solve gen:poisson3d:10 --precond amg",
    "solve gen:dense-symmetric:50 --method gmres",
    "graph bfs gen:kronecker:9",
    "graph pagerank gen:kronecker:9",
    "graph lcc gen:kronecker:7",
    "sht analysis gen:random:4 --grid healpix:8",
    "sht synthesis gen:random --lmax 20 --fields 0,1,2",
    "optimize --function rastrigin --dim 4 --method de --iterations 60",
    "optimize --function sphere --dim 4 --method cmaes --islands 1 --iterations 30",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_staged_messages_give_the_results_of_the_default(run, tmp_path, command):
    for output, words in ("default.h5", []), ("staged.h5", ["--gpu-aware-mpi", "off"]):
        assert run(*command.split(), *words, "--verify", "-o", output, ranks=3)["verified"]
    default, staged = datasets(tmp_path / "default.h5"), datasets(tmp_path / "staged.h5")
    assert staged.keys() == default.keys() and default
    for name in default.keys() - {"parent"}:  # Any vertex of the level above may be the parent.
        rounding = 1e-12 * np.abs(default[name]).max(initial=0)  # A GPU adds with atomics, whose order varies.
        np.testing.assert_allclose(staged[name], default[name], rtol=0, atol=rounding, err_msg=name)
