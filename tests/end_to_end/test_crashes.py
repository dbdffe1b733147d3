"""Runs that are killed, run out of disk, or lose a rank."""

import concurrent.futures
import os
import random
import shlex
import signal
import time

import numpy as np
import pytest
from batch_support import ENDLESS, SPECTRA, datasets, running
from conftest import BIN

# Both spend nearly all their time on checkpoints: one replaces its file each time, and one writes in place.
# The preconditioner has a GPU stop for the host after 4 iterations instead of 16.
SOLVE = ["solve", "gen:poisson3d:16", "--precond", "jacobi"]
SKIES = ["sht", "simulate", SPECTRA, "--grid", "healpix:8", "--count", 160]
SAVING = ["-o", "x.h5:/new", "--checkpoint", "c.h5", "--checkpoint-every", 0]


def check_checkpoint(words, saved, whole):
    if words is SOLVE:
        count = saved["positions"][0, 0]
        assert np.isfinite(saved["x"]).all() and len(saved["residual_history"]) == count + 1
        np.testing.assert_array_equal(saved["residual_history"], whole["residual_history"][:count + 1])
    else:
        count = int(saved["progress"][0])
        np.testing.assert_array_equal(saved["map"][:count], whole["map"][:count])
    return count


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("words", [SOLVE, SKIES], ids=["solve", "sht"])
def test_files_open_whole_after_a_kill_at_any_moment(run, tmp_path, words, ranks):
    """Its four cases make 100 kills."""
    run(*words, "-o", "earlier.h5:/old", ranks=ranks)
    earlier = datasets(tmp_path / "earlier.h5")
    whole = {name.removeprefix("old/"): values for name, values in earlier.items()}

    def kill_after(number, seconds):
        folder = tmp_path / str(number)
        folder.mkdir()
        (folder / "x.h5").write_bytes((tmp_path / "earlier.h5").read_bytes())
        with running(folder, *words, *SAVING, ranks=ranks) as job:
            # The moments are counted from the first checkpoint, since on a GPU the set-up is most of the run.
            while not any(folder.glob("*c.h5*")) and job.process.poll() is None:
                time.sleep(0.001)
            start = time.monotonic()
            if seconds is None:
                job.process.stdout.readline()
            else:
                time.sleep(seconds)
                job.kill()
            lasted = time.monotonic() - start
            job.end()
        result = datasets(folder / "x.h5")
        assert result.keys() in (earlier.keys(), earlier.keys() | {f"new/{name}" for name in whole})
        for name, values in result.items():
            np.testing.assert_array_equal(values, whole[name[4:]])
        return lasted, check_checkpoint(words, datasets(folder / "c.h5"), whole) if (folder / "c.h5").exists() else 0

    lasts, last = kill_after("unbroken", None)
    moments = random.Random(ranks)
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        killed = pool.map(kill_after, range(25), [moments.uniform(0, 1.2 * lasts) for _ in range(25)])
        counts = [count for _, count in killed]
    midway = [number for number, count in enumerate(counts) if 0 < count < last]
    assert midway, counts
    folder = tmp_path / str(midway[0])
    assert run(*words, *SAVING, "--resume", "--verify", cwd=folder)["verified"]
    assert sorted(os.listdir(folder)) == ["c.h5", "x.h5"]


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("words", [["solve", "gen:poisson3d:40"], SKIES], ids=["solve", "sht"])
def test_a_full_disk_leaves_the_last_checkpoint_and_the_earlier_result(launch, run, tmp_path, words, ranks):
    if launch("unshare", "-rm", "mount", "-t", "tmpfs", "disk", tmp_path).code != 0:
        pytest.skip("this user may not mount a small file system in a namespace")
    command = shlex.join(map(str, ["mpirun", "-n", ranks, BIN / f"quadriga-{words[0]}", *words[1:], "-o", "x.h5:/new",
                                   "--checkpoint", "c.h5", "--resume", "--json"]))
    run("solve", "gen:poisson3d:4", "-o", "earlier.h5:/old")
    (tmp_path / "disk").mkdir()
    script = f"""
        mount -t tmpfs -o size=8m disk disk && cd disk && cp ../earlier.h5 x.h5
        {command} --time-limit 0 >../first.json
        cp c.h5 ../before.h5
        cat /dev/zero >filler
        truncate -s -100K filler
        {command} --checkpoint-every 0
        code=$?
        cp c.h5 x.h5 .. && ls -A >../files && exit $code"""
    result = launch("unshare", "-rm", "sh", "-c", script)
    assert result.code == 3 and result["message"].startswith("x.h5:/new: cannot be written"), result.stderr
    assert any(note.startswith("c.h5: cannot be written") for note in result["notes"])
    assert (tmp_path / "files").read_text().split() == ["c.h5", "filler", "x.h5"]
    assert (tmp_path / "x.h5").read_bytes() == (tmp_path / "earlier.h5").read_bytes()
    key = "positions" if words[0] == "solve" else "progress"
    np.testing.assert_array_equal(datasets(tmp_path / "c.h5")[key], datasets(tmp_path / "before.h5")[key])
    assert run(*words, "-o", "x.h5:/new", "--checkpoint", "c.h5", "--resume", "--verify")["verified"]


@pytest.mark.parametrize("output", ["x.h5", "x.fits"])
def test_a_disk_that_fills_under_a_large_map_is_named_as_the_cause(launch, tmp_path, ranks, output):
    if launch("unshare", "-rm", "mount", "-t", "tmpfs", "disk", tmp_path).code != 0:
        pytest.skip("this user may not mount a small file system in a namespace")
    command = shlex.join(map(str, ["mpirun", "-n", ranks, BIN / "quadriga-sht", "synthesis", "gen:random", "--lmax", 8,
                                   "--grid", "healpix:256", "-o", f"disk/{output}", "--json"]))
    result = launch("unshare", "-rm", "sh", "-c", f"mkdir disk && mount -t tmpfs -o size=5m disk disk && {command}")
    assert (result.code, result["message"]) == (3, f"disk/{output}: cannot be written: No space left on device")


@pytest.mark.parametrize("name", ENDLESS)
def test_the_job_ends_if_one_rank_dies(tmp_path, name):
    with running(tmp_path, *ENDLESS[name], ranks=3) as job:
        time.sleep(0.5)
        ranks = job.ranks()
        os.kill(ranks[1], signal.SIGKILL)
        assert job.end().code not in (0, 75)
    # mpirun does not wait for the ranks that it has killed, and the system takes a moment to clear them away.
    deadline = time.monotonic() + 20
    while any(map(is_alive, ranks)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not [rank for rank in ranks if is_alive(rank)]


def is_alive(process):
    try:
        with open(f"/proc/{process}/stat") as status:
            return status.read().rpartition(")")[2].split()[0] not in "ZX"
    except OSError:
        return False
