"""The results and checkpoints that the first release wrote still open, and give the values that are listed for them."""

import csv
import functools
import shlex
import shutil

import h5py
import numpy as np
import pytest
from batch_support import assert_same_result, datasets
from conftest import RANKS, ROOT

FOLDER = ROOT / "tests/end_to_end/released"
ROWS = list(csv.DictReader((FOLDER / "cases.tsv").read_text().splitlines(), delimiter="\t"))
COMMANDS = {(row["program"].removeprefix("quadriga-"), row["arguments"]): row["name"] for row in ROWS}


@pytest.fixture
def released(tmp_path):
    """A copy, since resuming rewrites a checkpoint."""
    for path in FOLDER.iterdir():
        shutil.copyfile(path, tmp_path / path.name)


def value_at(summary, key):
    return functools.reduce(lambda inner, part: inner[int(part) if part.isdigit() else part], key.split("."), summary)


def test_every_file_is_read_by_some_case():
    named = {word for _, arguments in COMMANDS for word in shlex.split(arguments)}
    assert {path.name for path in FOLDER.iterdir()} - named == {"README.md", "cases.tsv"}


@pytest.mark.parametrize("command", COMMANDS, ids=COMMANDS.values())
def test_a_file_gives_its_listed_values(run, released, command):
    program, arguments = command
    if program == "optimize" and "--resume" in arguments and run("solve", "gen:poisson3d:2")["backend"] != "openmp":
        pytest.skip("a search resumes only on the back end that it began on")
    result = run(program, *shlex.split(arguments), ranks=RANKS[list(COMMANDS).index(command) % len(RANKS)])
    assert result.summary.get("resumed", False) == ("--resume" in arguments)
    for row in ROWS:
        if row["arguments"] == arguments:
            expected = 1 if row["expected"] == "true" else float(row["expected"])
            assert abs(value_at(result.summary, row["key"]) - expected) <= float(row["tolerance"]), row["name"]


def test_a_transform_keeps_its_entries_and_is_sealed_from_then_on(run, released, tmp_path):
    words = ["sht", "analysis", "gen:random:40", "--grid", "healpix:2", "--seed", 1]
    resume = ["-o", "x.h5", "--checkpoint", "sht.checkpoint", "--resume"]
    saved = datasets(tmp_path / "sht.checkpoint")
    done = int(saved["progress"][0])
    assert run(*words, *resume, "--time-limit", 0, ranks=RANKS[-1], code=75)["done"] > done
    with h5py.File(tmp_path / "sht.checkpoint") as file:
        assert file.userblock_size > 0
    run(*words, *resume)
    np.testing.assert_array_equal(datasets(tmp_path / "x.h5")["alm"][:done], saved["alm"][:done])
    run(*words, "-o", "whole.h5")
    assert_same_result(tmp_path / "x.h5", tmp_path / "whole.h5", "any")


def test_a_result_is_replaced_unless_something_was_added_to_it(run, released, tmp_path):
    words = ["solve", "gen:poisson3d:2"]
    run(*words, "-o", "solve-x.h5", "--save-matrix", "solve-matrix.h5")
    run(*words, "-o", "sht-cl.h5", "--save-matrix", "optimize-result.h5")
    with h5py.File(tmp_path / "sht-map.h5", "r+") as file:
        file["mask"] = [1]
    assert "holds 'mask' beside an earlier result" in run(*words, "-o", "sht-map.h5", code=2)["message"]
