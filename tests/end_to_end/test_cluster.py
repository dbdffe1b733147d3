"""What a cluster adds: several hosts, batch scripts, the division of memory, and the traffic that the manual states."""

import json
import os
import shlex

import h5py
import numpy as np
import pytest
from batch_support import SPECTRA, assert_same_result
from conftest import BIN, ROOT, RANKS

# Two hosts with their own names and network stacks, joined by a virtual cable. All is inside a namespace of the test's.
TWO_HOSTS = """
    set -e
    mount -t tmpfs run /run
    for host in 1 2; do ip netns add 10.9.0.$host; done
    ip link add name cable netns 10.9.0.1 type veth peer name cable netns 10.9.0.2
    for host in 1 2; do
        ip -n 10.9.0.$host address add 10.9.0.$host/24 dev cable
        for link in lo cable; do ip -n 10.9.0.$host link set $link up; done
    done
    ./enter 10.9.0.1 "$1"
    ip -n 10.9.0.1 -s -j link show cable >cable.json
"""
ENTER = """#!/bin/sh
host=$1; shift
exec ip netns exec "$host" unshare --uts sh -c "hostname host${host##*.}; $*"
"""


def write_script(path, text):
    path.write_text(text)
    path.chmod(0o755)


@pytest.mark.parametrize("words", [
    ["solve", "gen:poisson3d:24", "--precond", "amg"],
    ["graph", "bfs", "gen:kronecker:12"],
    ["sht", "simulate", SPECTRA, "--grid", "healpix:32"],
    ["optimize", "--function", "sphere", "--dim", 5, "--iterations", 20],
], ids=lambda words: words[0])
def test_two_hosts_give_what_one_does(launch, run, tmp_path, words):
    path = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin", "OMPI_MCA_btl": "self,vader,tcp"}
    if "Open MPI" not in launch("mpirun", "--version").stdout.replace("OpenRTE", "Open MPI"):
        pytest.skip("the hosts are given to Open MPI")
    if launch("unshare", "-rnm", "ip", "link", "add", "type", "veth", environment=path).code != 0:
        pytest.skip("this user may not make a network in a namespace")
    write_script(tmp_path / "enter", ENTER)
    command = ["mpirun", "--host", "10.9.0.1:2,10.9.0.2:2", "--mca", "plm_rsh_agent", tmp_path / "enter",
               BIN / f"quadriga-{words[0]}", *words[1:], "--verify", "-o", "two.h5", "--json"]
    two = launch("unshare", "-rnm", "sh", "-c", TWO_HOSTS, "sh", shlex.join(map(str, command)), environment=path)
    assert two.code == 0 and two["verified"] and two["ranks"] == 4, two.stderr
    one = run(*words, "-o", "one.h5", ranks=4)
    carried = json.loads((tmp_path / "cable.json").read_text())[0]["stats64"]
    assert carried["tx"]["bytes"] + carried["rx"]["bytes"] > two["traffic"]["bytes"] / 2
    if words[0] == "graph":  # Which of several parents a vertex gets depends on the order of the threads.
        assert two["levels"] == one["levels"]
    else:
        assert_same_result(tmp_path / "two.h5", tmp_path / "one.h5", "any")


@pytest.fixture
def scheduler(tmp_path):
    """Stand-ins for the commands of Slurm and PBS that the scripts call. They log what they are asked."""
    write_script(tmp_path / "srun", '#!/bin/sh\nwhile [ "${1#--}" != "$1" ]; do shift; done\nexec mpirun -n 2 "$@"\n')
    write_script(tmp_path / "mpiexec", '#!/bin/sh\nshift 2\nexec mpirun -n 2 "$@"\n')
    for name in ("scontrol", "qsub"):
        write_script(tmp_path / name, f'#!/bin/sh\necho {name} "$@" $FIRST_JOB >>asked\n')
    (tmp_path / "asked").touch()
    return {"PATH": f"{tmp_path}:{BIN}:{os.environ['PATH']}", "SLURM_JOB_ID": "7", "PBS_JOBID": "7",
            "PBS_O_WORKDIR": str(tmp_path)}


def test_the_slurm_script_requeues_only_on_75(launch, tmp_path, scheduler):
    def submit(*words):
        return launch(ROOT / "inputs/slurm.sh", "quadriga-solve", *words, environment=scheduler).code

    assert submit("absent.mtx") == 2 and submit("gen:poisson3d:12", "--time-limit", 0) == 75
    assert (tmp_path / "quadriga-7.checkpoint").exists()
    assert submit("gen:poisson3d:12") == 0 and not (tmp_path / "quadriga-7.checkpoint").exists()
    assert (tmp_path / "asked").read_text() == "scontrol requeue 7\n"


def test_the_pbs_script_sends_its_own_warning_and_submits_again_only_on_75(launch, tmp_path, scheduler):
    def submit(deck, **variables):
        (tmp_path / "deck.toml").write_text(deck)
        variables = {**scheduler, "PROGRAM": "quadriga-graph", "DECK": "deck.toml", **variables}
        return launch(ROOT / "inputs/pbs.sh", environment=variables).code

    assert submit('command = "bfs"\ngraph = "absent"') == 2 and submit('command = "bfs"\ngraph = "gen:grid:2"') == 0
    assert submit('command = "betweenness"\ngraph = "gen:grid:700"', WARNING="3", FIRST_JOB="5") == 75
    assert (tmp_path / "asked").read_text() == "qsub -v PROGRAM,DECK,FIRST_JOB,WARNING 5\n"
    assert (tmp_path / "quadriga-5.checkpoint").exists()


def require_divided_memory(run, *words):
    if run("solve", "gen:poisson3d:2")["backend"] != "openmp" or "sanitize" in BIN.parts:
        pytest.skip("a GPU's libraries, or a sanitizer, take more memory on each rank than these problems do")
    one, four = (run(*words, ranks=ranks)["peak_memory_bytes"] for ranks in (1, 4))
    assert four <= 0.4 * one


@pytest.mark.parametrize("make, words", [
    (["solve", "gen:poisson3d:128", "--rtol", 1, "--save-matrix", "in.h5"],
     ["solve", "in.h5", "--rtol", 0.99, "--method", "minres"]),
    (["graph", "convert", "gen:kronecker:19", "--to", "csr", "-o", "in.h5"], ["graph", "bfs", "in.h5"]),
    (["sht", "synthesis", "gen:random", "--lmax", 1535, "--grid", "healpix:1024", "-o", "in.h5"],
     ["sht", "analysis", "in.h5", "--iterations", 0]),
], ids=["solve", "bfs", "transform"])
def test_each_of_four_ranks_needs_at_most_two_fifths_of_the_memory(run, make, words):
    run(*make)
    require_divided_memory(run, *words, "-o", "out.h5")


def test_memory_is_divided_where_all_arcs_run_from_low_ids_to_high_ones(run, tmp_path):
    ends = np.sort(np.random.default_rng(0).integers(0, 2**20, (2**24, 2), dtype=np.int32), axis=1)
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file["row"], file["col"] = ends.T
        file.attrs["shape"] = (2**20, 2**20)
    require_divided_memory(run, "graph", "bfs", "in.h5", "-o", "out.h5")


def test_memory_is_divided_for_a_nested_fits_map(run):
    require_divided_memory(run, "sht", "synthesis", "gen:random", "--grid", "healpix:1024", "--ordering", "nested",
                           "-o", "out.fits")


def traffic_between(run, words, option, fewer, more, ranks=4, code=0):
    """For each step that the second run takes beyond the first."""
    first, second = (run(*words, option, steps, ranks=ranks, code=code)["traffic"] for steps in (fewer, more))
    return {key: (second[key] - first[key]) / (more - fewer) for key in first}


@pytest.mark.parametrize("method, products, reductions", [
    (["cg"], 1, 2), (["cg", "--single-reduction"], 1, 1), (["cg", "--pipelined"], 1, 1),
    (["minres-qlp"], 1, 2), (["gmres", "--restart", 50], 1, 2),
    (["bicgstab"], 2, 3), (["lsmr"], 2, 2)], ids=str)
def test_an_iteration_sends_what_the_manual_says(run, method, products, reductions):
    side = 32
    words = ["solve", f"gen:poisson3d:{side}", "--reorder", "none", "--method", *method]
    step = traffic_between(run, words, "--max-iterations", 8, 40, code=1)
    assert (step["messages"], step["bytes"]) == (2 * products, 2 * products * 8 * side**2)
    assert (step["received_messages"], step["received_bytes"]) == (step["messages"], step["bytes"])
    assert reductions - 0.5 < step["collectives"] < reductions + 1.5  # Ranks also confer on checkpoints, by the clock.


def test_a_search_sends_what_the_manual_says(run):
    words = ["graph", "bfs", "gen:kronecker:13", "--direction"]
    pushed, pulled = run(*words, "push", ranks=4), run(*words, "pull", ranks=4)
    levels, bitmap = len(pushed["levels"]), pushed["vertices"] / 8
    assert 0 < pushed["traffic"]["messages"] <= 3 * levels and pushed["traffic"]["bytes"] <= 8 * pushed["vertices"]
    assert 3 * levels <= pushed["traffic"]["collectives"] <= 4 * levels + 2
    assert pulled["traffic"]["messages"] == 3 * levels and pulled["traffic"]["collectives"] <= levels + 2
    assert 0 < pulled["traffic"]["received_bytes"] < levels * bitmap


def test_a_pull_on_a_grid_sends_only_the_borders(run):
    result = run("graph", "bfs", "gen:grid:128", "--direction", "pull", "--verify", ranks=4)
    assert result["traffic"]["bytes"] <= len(result["levels"]) * 2 * (128 / 8 + 4)


def test_pagerank_sends_each_ghost_once_an_iteration(run):
    step = traffic_between(run, ["graph", "pagerank", "gen:grid:100"], "--iterations", 2, 6)
    assert (step["messages"], step["bytes"], step["collectives"]) == (2, 8 * 2 * 100, 1)


def test_a_transform_is_one_all_to_all(run):
    ranks = max(RANKS[-1], 2)
    size = 24 * ranks
    result = run("sht", "synthesis", "gen:random:3", "--lmax", size - 1, ranks=ranks)
    traffic, halves = result["traffic"], 1 if result["backend"] == "openmp" else 2
    assert (traffic["messages"], traffic["bytes"]) == (halves * (ranks - 1), 3 * 16 * size**2 * (ranks - 1) / ranks**2)
    assert traffic["collectives"] == 0
