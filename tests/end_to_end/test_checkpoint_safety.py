"""A checkpoint replaces only its own run's, is checked whole, and never costs a healthy run its result."""

import fcntl
import os
import shutil
import signal

import h5py
import pytest
from batch_support import ENDLESS, SPECTRA, assert_same_result, running
from conftest import RANKS, ROOT

STOP = ["--time-limit", 0]
SOLVE = ["solve", "gen:poisson3d:12"]
SKIES = ["sht", "simulate", SPECTRA, "--grid", "healpix:2", "--count", 40]


def flip_bit(path, byte):
    content = bytearray(path.read_bytes())
    content[byte] ^= 8
    path.write_bytes(content)


def test_a_checkpoint_that_is_not_resumed_is_kept(run, tmp_path):
    (tmp_path / "data").write_text("mine")
    run(*SOLVE, "-o", "x.h5", *STOP, code=75)
    before = (tmp_path / "x.h5.checkpoint").read_bytes()
    for words in (["-o", "x.h5", *STOP], ["--checkpoint", "data"]):
        assert "exists already; give --resume" in run(*SOLVE, *words, code=2)["message"]
    assert "is a checkpoint" in run(*SOLVE, "-o", "x.h5.checkpoint", code=2)["message"]
    assert any("--resume" in note for note in run(*SOLVE, "-o", "x.h5")["notes"])
    assert (tmp_path / "x.h5.checkpoint").read_bytes() == before and (tmp_path / "data").read_text() == "mine"
    run(*SOLVE, "--checkpoint", "data", "--overwrite", *STOP, code=75)
    assert run(*SOLVE, "--checkpoint", "data", "--resume")["resumed"]


def test_a_signal_leaves_another_checkpoint_under_the_default_name(run, tmp_path):
    run(*SOLVE, *STOP, code=75)
    before = (tmp_path / "quadriga-solve.checkpoint").read_bytes()
    with running(tmp_path, *ENDLESS["solve"], ranks=2) as job:
        os.kill(job.ranks()[0], signal.SIGUSR1)
        stopped = job.end()
    assert (stopped.code, stopped["checkpoint"]) == (75, "quadriga-solve.1.checkpoint")
    assert (tmp_path / "quadriga-solve.checkpoint").read_bytes() == before
    assert run(*ENDLESS["solve"], "--checkpoint", stopped["checkpoint"], "--resume", *STOP, code=75)["resumed"]


@pytest.mark.parametrize("name", ["c.h5", "c.h5:/state"])
def test_a_changed_bit_in_any_part_of_a_transforms_checkpoint_is_found(run, tmp_path, name):
    words = [*SKIES, "-o", "x.h5", "--checkpoint", name, "--resume"]
    for ranks in (RANKS[-1], RANKS[0]):
        run(*words, *STOP, ranks=ranks, code=75)
    with h5py.File(tmp_path / "c.h5") as file:
        group = file[name.partition(":")[2] or "/"]
        last_pixel = group["map"].id.get_offset() + int(group["progress"][0]) * group["map"][0].nbytes - 8
        places = [group["progress"].id.get_offset() + 6, last_pixel]
    for byte in [*places, (tmp_path / "c.h5").read_bytes().rindex(b"OHDR") + 12]:
        flip_bit(tmp_path / "c.h5", byte)
        assert run(*words, code=2)["message"].startswith("c.h5")
        flip_bit(tmp_path / "c.h5", byte)
    assert run(*words, ranks=RANKS[-1])["resumed"]


@pytest.mark.parametrize("name", ["c.h5", "c.h5:/state"])
def test_a_changed_attribute_is_found(run, tmp_path, name):
    words = ["graph", "graph500", "gen:kronecker:8", "--roots", 5, "--checkpoint", name, "--resume"]
    run(*words, *STOP, code=75)
    with h5py.File(tmp_path / "c.h5", "r+") as file:
        file[name.partition(":")[2] or "/"].attrs["valid"] = 0
    assert run(*words, code=2)["message"].startswith(f"{name}: is damaged")


@pytest.mark.parametrize("name, command", [
    ("sht-progress-flipped.ck", "sht simulate gen:random --lmax 3 --count 32 -o o.h5"),
    ("solve-metadata-flipped.ck", "solve gen:poisson3d:6 --rtol 1e-12"),
])
def test_damage_that_can_be_seen_without_a_seal_is_refused(run, tmp_path, name, command):
    shutil.copyfile(ROOT / "tests/end_to_end/damaged" / name, tmp_path / "c.h5")
    message = run(*command.split(), "--checkpoint", "c.h5", "--resume", ranks=RANKS[-1], code=2)["message"]
    assert message.startswith("c.h5: is damaged")


@pytest.mark.parametrize("words", [SOLVE, SKIES], ids=["solve", "sht"])
def test_a_periodic_checkpoint_that_cannot_be_written_only_warns(run, tmp_path, words):
    run(*words, "-o", "whole.h5", ranks=2)
    (tmp_path / "scratch").mkdir()
    with open(tmp_path / "scratch/.c.h5.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # The run cannot write its first checkpoint before the folder is gone.
        with running(tmp_path, *words, "-o", "x.h5", "--checkpoint", "scratch/c.h5", "--checkpoint-every", 0,
                     ranks=2) as job:
            shutil.rmtree(tmp_path / "scratch")
            lock.close()
            ended = job.end()
    assert ended.code == 0 and any("c.h5: cannot be written" in note for note in ended["notes"]), ended.stderr
    assert_same_result(tmp_path / "x.h5", tmp_path / "whole.h5", ended["backend"])


@pytest.mark.parametrize("words", [SOLVE, SKIES], ids=["solve", "sht"])
def test_a_checkpoint_is_as_private_as_its_output_and_resuming_tidies_up(run, tmp_path, words):
    (tmp_path / "x.h5").touch(0o600)
    run(*words, "-o", "x.h5", *STOP, code=75)
    assert (tmp_path / "x.h5.checkpoint").stat().st_mode & 0o777 == 0o600
    for name in (".x.h5.checkpoint.partial", ".x.h5.checkpoint.lock"):  # As after a kill.
        (tmp_path / name).touch()
    run(*words, "-o", "x.h5", "--resume")
    assert os.listdir(tmp_path) == ["x.h5"]


def test_ctrl_c_gives_a_checkpoint(tmp_path):
    with running(tmp_path, *ENDLESS["solve"], "--resume") as job:
        job.wait_for("starting afresh")
        os.kill(job.ranks()[0], signal.SIGINT)
        stopped = job.end()
    assert stopped.code == 75 and "stopped by SIGINT" in stopped.stderr


def test_sigterm_ends_a_step_that_would_take_hours(tmp_path):
    words = ["sht", "analysis", "gen:random", "--grid", "healpix:256", "--iterations", "1e6", "-o", "x.h5", "--resume"]
    with running(tmp_path, *words, ranks=2) as job:
        job.wait_for("starting afresh")
        os.kill(job.ranks()[-1], signal.SIGTERM)
        ended = job.end()
    assert ended.code not in (0, 75) and "stopped by SIGTERM in the middle of a step" in ended.stderr
    assert not os.listdir(tmp_path)
