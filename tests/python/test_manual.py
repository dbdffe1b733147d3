"""The examples of the manual run, and print what their comments say."""

import re
import sys

import pytest
from conftest import ROOT

EXAMPLES = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("number", range(4), ids=["solve", "graph", "sht", "optimize"])
def test_each_programs_example(script, number):
    done = script(EXAMPLES[number])
    assert done.stdout.splitlines() == re.findall(r"^print.*  # (.*)", EXAMPLES[number], re.MULTILINE) != []
    assert done.stderr == ""


def test_graphsage_learns(launch, torch):
    done = launch(sys.executable, ROOT / "examples/graphsage.py")
    assert done.code == 0, done.stderr
    alone, last = (float(line.split()[-1]) for line in done.stdout.splitlines())
    assert last > alone + 0.2
