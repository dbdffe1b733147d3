import pathlib
import re
import sys

import pytest

SCRIPT = pathlib.Path(__file__).with_name("on_ranks.py")


def test_the_ranks_of_a_communicator_share_the_work(launch, ranks):
    pytest.importorskip("mpi4py")
    done = launch("mpirun", "-n", ranks, sys.executable, "-B", "-m", "mpi4py", SCRIPT,
                  environment={"OMP_NUM_THREADS": "1"})
    assert done.code == 0, done.stdout + done.stderr
    assert done.stdout.split() == re.findall(r"^def (check_\w+)", SCRIPT.read_text(), re.MULTILINE)


def test_without_a_communicator_each_rank_works_alone(launch):
    work = "import os, quadriga; print(quadriga.solve([[2.0]], [os.getpid()]).x[0] == os.getpid() / 2, end='')"
    done = launch("mpirun", "-n", 2, sys.executable, "-c", work)
    assert (done.code, done.stdout) == (0, "TrueTrue"), done.stderr
