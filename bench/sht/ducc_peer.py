"""Times quadriga-sht and ducc0 on the same fields and threads, and checks that their results agree.

Usage: python3 bench/sht/ducc_peer.py PROGRAM [--threads N] [--lmax L] [--spin S]
It needs numpy, h5py and ducc0. conda-forge's ducc0 is built for SSE2 only.
"""

import argparse
import json
import os
import pathlib
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from typing import Any

import ducc0
import h5py
import numpy as np

RUNS = 7


def timed(work: Callable[[], Any]) -> float:
    """The median time after a warm-up."""
    work()
    seconds = []
    for _ in range(RUNS):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def ours(program: str, threads: int, words: list[str], output: pathlib.Path, dataset: str) -> tuple[float, Any]:
    done = subprocess.run([program, *words, "--repeat", str(RUNS), "--json", "-o", str(output)], check=True,
                          capture_output=True, env={**os.environ, "OMP_NUM_THREADS": str(threads)})
    with h5py.File(output) as file:
        return json.loads(done.stdout)["seconds"]["compute"], file[dataset][()]


def compare(program: str, threads: int, lmax: int, spin: int, healpix: bool, folder: pathlib.Path) -> bool:
    degree = np.concatenate([np.arange(m, lmax + 1) for m in range(lmax + 1)])
    parts = np.random.default_rng(0).uniform(-1, 1, (2, 2 if spin else 1, degree.size))
    parts[1, :, :lmax + 1] = 0
    alm = (parts[0] + 1j * parts[1]) * (degree >= spin)
    with h5py.File(folder / "alm.h5", "w") as file:
        file["alm"] = alm
        file.attrs.update(lmax=lmax, spin=spin)

    nside = (lmax + 1) // 2
    grid, way_back = (f"healpix:{nside}", "adjoint") if healpix else ("gl", "analysis")
    there, sky = ours(program, threads, ["synthesis", str(folder / "alm.h5"), "--grid", grid], folder / "map.h5", "map")
    back, found = ours(program, threads, [way_back, str(folder / "map.h5")], folder / "back.h5", "alm")

    sht, common = ducc0.sht, {"lmax": lmax, "spin": spin, "nthreads": threads}
    their_sky, their_alm = np.empty_like(sky), np.empty_like(alm)
    if healpix:
        rings = ducc0.healpix.Healpix_Base(nside, "RING").sht_info()
        their_there = timed(lambda: sht.synthesis(alm=alm, map=their_sky, **common, **rings))
        their_back = timed(lambda: sht.adjoint_synthesis(map=sky, alm=their_alm, **common, **rings))
    else:
        their_there = timed(lambda: sht.synthesis_2d(alm=alm, map=their_sky, geometry="GL", **common))
        their_back = timed(lambda: sht.analysis_2d(map=sky, alm=their_alm, geometry="GL", **common))

    difference = max(np.abs(a - b).max() / np.abs(b).max() for a, b in [(sky, their_sky), (found, their_alm)])
    print(f"{grid:<12} spin {spin}  synthesis / {way_back:<8}  Quadriga {1e3 * there:7.2f} / {1e3 * back:7.2f} ms"
          f"  ducc0 {1e3 * their_there:7.2f} / {1e3 * their_back:7.2f} ms  differ by {difference:.0e}")
    return bool(difference < 1e-9)  # The rounding of both recurrences near the poles.


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--lmax", type=int, default=1023)
    parser.add_argument("--spin", type=int, default=0)
    options = parser.parse_args()
    print(f"ducc0 {ducc0.__version__}, lmax {options.lmax}, {options.threads} threads")
    with tempfile.TemporaryDirectory() as folder:
        agree = [compare(options.program, options.threads, options.lmax, options.spin, healpix, pathlib.Path(folder))
                 for healpix in [False, True]]
    return 0 if all(agree) else 1


if __name__ == "__main__":
    raise SystemExit(main())
