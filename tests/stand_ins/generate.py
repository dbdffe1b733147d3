"""Writes stand-ins for the reference data: seeded inputs of the same kinds and layout, with independent results.

Usage: generate.py FOLDER. It does nothing if the reference data is there, or if FOLDER is up to date.
A stand-in that a test opens by name has the name of the file it stands in for, but none of its content. Where a test
states a value for the real file, expected.json has the value for the stand-in.
"""

import fcntl
import hashlib
import importlib
import importlib.util
import json
import os
import pathlib
import shutil
import sys

HERE = pathlib.Path(__file__).resolve().parent
SKIPPED = 77  # The exit code that tells CTest and pytest so.
WRITERS = {"systems": "krylov", "graphs": "graph", "harmonics": "sht/golden", "skies": "sht", "weather": "sht/geo",
           "regressions": "optimize"}


def generate(folder):
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(HERE.glob("*.py")))).hexdigest()
    stamp = folder / "version"
    if stamp.exists() and stamp.read_text() == version:
        return
    stamp.unlink(missing_ok=True)
    expected = {}
    for part in {place.partition("/")[0] for place in WRITERS.values()}:
        shutil.rmtree(folder / part, ignore_errors=True)
    for module, place in WRITERS.items():
        (folder / place).mkdir(parents=True, exist_ok=True)
        expected.update(importlib.import_module(module).write(folder / place) or {})
    (folder / "expected.json").write_text(json.dumps(expected, indent=1))
    stamp.write_text(version)


def main(folder):
    if pathlib.Path(os.environ.get("QUADRIGA_DATA", HERE.parents[2] / "shared/data")).is_dir():
        return 0
    if missing := [name for name in ["scipy", "h5py", "healpy", "netCDF4"] if not importlib.util.find_spec(name)]:
        print(f"the stand-in data needs the Python packages {', '.join(missing)}", file=sys.stderr)
        return SKIPPED
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # The work is small, and the sums repeat.
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)  # Tests may start side by side.
        generate(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main(pathlib.Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
