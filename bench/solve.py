"""Time for each iteration of quadriga-solve, over a whole verified solve, beside CuPy on the same kind of matrix."""

from typing import Any

import harness

CASES = [
    ("minres-qlp", "dense-symmetric", 4096, "none"),
    ("cg", "poisson3d", 64, "none"),
    ("cg", "poisson3d", 256, "none"),
    ("minres-qlp", "poisson3d", 256, "none"),
    ("gmres", "poisson3d", 256, "none"),
    ("cg", "poisson3d", 256, "amg"),
]
PEER_ITERATIONS = 120


def peer_matrix(cupy: Any, kind: str, size: int) -> Any:
    if kind == "dense-symmetric":
        uniform = cupy.random.default_rng(0).random((size, size))
        return uniform + uniform.T
    rows = cupy.arange(size**3, dtype="int32")
    strides = [size * size, size, 1]
    present = ([rows // stride % size > 0 for stride in strides] + [rows >= 0]
               + [rows // stride % size < size - 1 for stride in reversed(strides)])
    steps = cupy.array([-stride for stride in strides] + [0] + strides[::-1], dtype="int32")
    mask = cupy.stack(present, axis=1)
    offsets = cupy.concatenate([cupy.zeros(1, "int32"), mask.sum(axis=1).cumsum().astype("int32")])
    values = cupy.broadcast_to(cupy.where(steps == 0, 6.0, -1.0), mask.shape)[mask]
    return harness.installed("cupyx.scipy.sparse").csr_matrix((values, (rows[:, None] + steps)[mask], offsets))


def peer_time(method: str, kind: str, size: int, repeat: int) -> str:
    cupy = harness.installed("cupy")
    if cupy is None:
        return "CuPy is not installed"
    solvers = harness.installed("cupyx.scipy.sparse.linalg")
    solver = getattr(solvers, method.removesuffix("-qlp"))
    matrix = peer_matrix(cupy, kind, size)
    ones = cupy.ones(matrix.shape[0])
    iterations: list[None] = []

    def solve() -> None:
        iterations.clear()
        steps = 30 if method == "gmres" else 1  # Its callback is called once for each restart.
        solver(matrix, ones, maxiter=PEER_ITERATIONS, callback=lambda _: iterations.extend([None] * steps),
               **({"restart": steps} if method == "gmres" else {}))

    seconds = harness.median_seconds(solve, cupy.cuda.runtime.deviceSynchronize, repeat)
    return f"CuPy {solver.__name__} {1e6 * seconds / len(iterations):.0f} us"


def main() -> None:
    arguments = harness.parse_arguments(__doc__)
    harness.print_row("Method", "Preconditioner", "Matrix", "Iterations", "Each", "Whole", "Set-up", "Peer, each")
    for method, kind, size, precond in CASES:
        summary = harness.run(arguments, "quadriga-solve", f"gen:{kind}:{size}", "--method", method,
                              "--precond", precond)
        seconds, iterations = summary["seconds"], summary["iterations"]
        harness.print_row(method, precond, f"gen:{kind}:{size}", str(iterations),
                          f"{1e6 * seconds['compute'] / iterations:.1f} us", f"{seconds['compute']:.3f} s",
                          f"{1e3 * seconds['setup']:.0f} ms",
                          peer_time(method, kind, size, arguments.repeat) if precond == "none" else "")


if __name__ == "__main__":
    main()
