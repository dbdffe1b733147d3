"""CG and GMRES(30) on the CPU beside PETSc, with one thread for each rank. The two take turns, and the best round of
each counts. Both must reach the same residual."""

import json
import math
import os
import pathlib
import subprocess

import harness

SIDE, ITERATIONS = 128, 90


def output(ranks: int, *words: object) -> str:
    command = [str(word) for word in ("mpirun", "-n", ranks, *words)]
    return subprocess.run(command, capture_output=True, text=True, env={**os.environ, "OMP_NUM_THREADS": "1"}).stdout


def ours(folder: pathlib.Path, ranks: int, method: str, side: int, most: int) -> tuple[int, float, float]:
    summary = json.loads(output(ranks, folder / "quadriga-solve", f"gen:poisson3d:{side}", "--method", method,
                                "--max-iterations", most, "--repeat", 3, "--json"))
    return summary["iterations"], summary["seconds"]["compute"], summary["residual_norm"]


def petsc(folder: pathlib.Path, ranks: int, *words: object) -> tuple[int, float, float]:
    iterations, seconds, residual = output(ranks, folder.parent / "bench/bench-solve-petsc", *words).split()
    return int(iterations), float(seconds), float(residual)


def main() -> None:
    arguments = harness.parse_arguments(__doc__)
    harness.print_row("Method", "Ranks", "Each iteration", "PETSc", "Ratio")
    for method in ("cg", "gmres"):
        for ranks in (1, 2):
            rounds = [(ours(arguments.bin, ranks, method, SIDE, ITERATIONS),
                       petsc(arguments.bin, ranks, method, SIDE, ITERATIONS)) for _ in range(arguments.repeat)]
            if not all(math.isclose(own[2], peer[2], rel_tol=1e-6) for own, peer in rounds):
                raise SystemExit(f"the residuals differ: {rounds}")
            own, peer = (1e3 * min(pair[side][1] for pair in rounds) / ITERATIONS for side in (0, 1))
            harness.print_row(method, str(ranks), f"{own:.1f} ms", f"{peer:.1f} ms", f"{peer / own:.2f}")
    print("GMRES(30) on gen:poisson3d:32 takes", ours(arguments.bin, 1, "gmres", 32, 10000)[0], "steps, and PETSc with",
          "modified Gram-Schmidt", petsc(arguments.bin, 1, "gmres", 32, 10000, "-ksp_gmres_modifiedgramschmidt")[0])


if __name__ == "__main__":
    main()
