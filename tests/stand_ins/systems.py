"""Linear systems, each with the traits for which the real one was chosen. LAPACK and SciPy give the results."""

import csv
import inspect

import numpy as np
import scipy.io
import scipy.sparse as sparse
import scipy.sparse.linalg as krylov
from scipy.sparse.csgraph import laplacian

# Small files that stretch the Matrix Market format, and the matrices that they mean.
ODD_FILES = {
    "crlf_uppercase_freeformat": (
        "%%MatrixMarket   MATRIX  Coordinate   Real GENERAL\r\n\r\n% a note\r\n\r\n  3   3    4\r\n\r\n1 1  2.5\r\n"
        " 2 2    -4.0E1\r\n\r\n3 3 7.5e-1\r\n   3  1 6\r\n", [[2.5, 0, 0], [0, -40, 0], [6, 0, 0.75]]),
    "array_hermitian": ("%%MatrixMarket matrix array complex hermitian\n3 3\n1 0\n5 2\n7 -1\n-9 0\n4 3\n2 0\n",
                        [[1, 5 - 2j, 7 + 1j], [5 + 2j, -9, 4 - 3j], [7 - 1j, 4 + 3j, 2]]),
    "array_skew": ("%%MatrixMarket matrix array real skew-symmetric\n3 3\n2\n3\n7\n",
                   [[0, -2, -3], [2, 0, -7], [3, 7, 0]]),
    "duplicates": ("%%MatrixMarket matrix coordinate real general\n3 3 6\n3 3 -4\n1 3 2\n3 1 2\n2 3 7\n3 2 7\n3 3 1\n",
                   [[0, 0, 2], [0, 0, 7], [2, 7, -3]]),
    "banner_one_percent": ("%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 2\n2 2 5\n", [[2, 0], [0, 5]]),
}


def scattered(random, rows, columns, per_row):
    places = np.repeat(np.arange(rows), per_row), random.integers(columns, size=rows * per_row)
    return sparse.csr_matrix((random.uniform(0.1, 1, rows * per_row), places), (rows, columns))


def nine_point(side):
    line = sparse.diags([1, 1, 1], [-1, 0, 1], (side, side))
    return (9 * sparse.eye(side**2) - sparse.kron(line, line)).astype(int)


def power_grid(random, buses):
    """A tree of lines whose conductances differ widely, with a few more lines and a few buses grounded."""
    heads = np.r_[1:buses, random.integers(1, buses, buses // 4)]
    tails = np.maximum(heads - random.integers(1, 30, len(heads)), 0)
    lines = sparse.csr_matrix((10 ** random.uniform(0, 2, len(heads)), (heads, tails)), (buses, buses))
    return laplacian(lines + lines.T) + sparse.diags(1.0 * (np.arange(buses) % 100 == 0))


def convection(side, shift):
    line = sparse.diags([-1.3, 2, -0.7], [-1, 0, 1], (side, side))
    return sparse.kronsum(line, line) + shift * sparse.eye(side**2)


def saddle_point(random, unknowns, constraints):
    b = sparse.eye(constraints, unknowns) + 0.3 * scattered(random, constraints, unknowns, 2)
    return sparse.bmat([[sparse.diags(random.uniform(1, 5, unknowns)), b.T], [b, None]])


def bipartite(block):
    """Symmetric and indefinite, and singular unless the block is square."""
    return sparse.bmat([[None, block], [block.T, None]])


def survey(random, rows, columns):
    """Each row sums to 1, so that a right-hand side of ones has a solution."""
    a = scattered(random, rows, columns, 4) + sparse.eye(rows, columns)
    return sparse.diags(1 / (a @ np.ones(columns))) @ a


def iterations(method, a, **options):
    """SciPy's, to a relative residual of 1e-8."""
    steps = []
    tolerance = "rtol" if "rtol" in inspect.signature(method).parameters else "tol"
    method(a, np.ones(a.shape[0], a.dtype), callback=steps.append, **{tolerance: 1e-8}, **options)
    return len(steps)


def minimal_residual_iterations(a):
    """Without restarts, GMRES makes the iterates of MINRES, but stops on the residual as we do."""
    return iterations(krylov.gmres, a, atol=0, restart=200, callback_type="pr_norm")


def reference(name, a, b, rhs="ones"):
    dense = sparse.csr_matrix(a).toarray()
    x, _, _, values = np.linalg.lstsq(dense, b, rcond=1e-12)
    return {"file": name, "rhs": rhs, "norm2_A": values[0], "norm_b": np.linalg.norm(b), "norm_x": np.linalg.norm(x),
            "norm_r": np.linalg.norm(b - dense @ x)}


def write_badly_scaled(folder, random):
    """Well-conditioned matrices in bad units. The solution comes from the matrix before it is scaled."""
    norms = {}
    for name, a, is_symmetric in [
            ("temp", convection(12, 0.5), False),
            ("adder_dcop_05", sparse.eye(300) * 3 - scattered(random, 300, 300, 3), False),
            ("cvxqp1_s", saddle_point(random, 100, 40), True), ("bcsstk13", nine_point(20), True),
            ("hangGlider_2", saddle_point(random, 200, 150), True)]:
        rows, columns = 2.0 ** random.integers(-20, 20, (2, a.shape[0]))
        columns = rows if is_symmetric else columns
        b = random.normal(size=len(rows)) if name == "cvxqp1_s" else np.ones(len(rows))
        if name == "cvxqp1_s":
            np.savetxt(folder / "cvxqp1_s.rhs", b)
        scipy.io.mmwrite(folder / f"{name}.mtx", sparse.diags(rows) @ a @ sparse.diags(columns), precision=17)
        norms[name] = np.linalg.norm(np.linalg.solve(a.toarray(), b / rows) / columns)
    return norms


def write(folder):
    random = np.random.default_rng(1)
    skew = sparse.diags(random.uniform(1, 2, 100), 1)
    paths = [sparse.eye(n + 1, n) + sparse.eye(n + 1, n, -1) for n in range(2, 8)]
    matrices = {
        "gr_30_30": nine_point(30),
        "1138_bus": power_grid(random, 400),
        "tumorAntiAngiogenesis_2": saddle_point(random, 183, 122),
        "GD06_theory": bipartite(sparse.block_diag(paths)),
        "GD97_b": bipartite(scattered(random, 25, 22, 4)),
        "jpwh_991": convection(20, 0.3),
        # Its eigenvalues surround 0, which stalls a short GMRES.
        "west0479": sparse.diags(random.uniform(0.5, 1.7, 150)) @ (sparse.eye(150, k=1) + sparse.eye(150, k=-149)),
        "plsk1919": skew - skew.T,
        "young1c": convection(20, -0.2 + 0.3j),
        "illc1033": survey(random, 1033, 320),
        "well1850": survey(random, 1850, 712),
    }
    rows = {}
    for name, a in matrices.items():
        scipy.io.mmwrite(folder / f"{name}.mtx", a, precision=17, field="pattern" if name == "GD06_theory" else None)
        a = matrices[name] = sparse.csr_matrix(a * 1.0)
        rows[name] = reference(f"{name}.mtx", a, np.ones(a.shape[0]))
    b = random.normal(size=(1850, 1))
    scipy.io.mmwrite(folder / "well1850_rhs1.mtx", b, precision=17)
    rows["well1850_rhs1"] = reference("well1850.mtx", matrices["well1850"], b, "well1850_rhs1")
    (folder / "edge").mkdir()
    for name, (text, a) in ODD_FILES.items():
        (folder / f"edge/{name}.mtx").write_bytes(text.encode())
        rows[name] = reference(f"edge/{name}.mtx", a, np.ones(len(a)))

    for name in "gr_30_30", "1138_bus":
        a = matrices[name]
        rows[name].update(cg_iters=iterations(krylov.cg, a, atol=0),
                          cg_jacobi_iters=iterations(krylov.cg, a, atol=0, M=sparse.diags(1 / a.diagonal())))
    rows["gr_30_30"]["minres_iters_to_true_relres_1e-8"] = minimal_residual_iterations(matrices["gr_30_30"])
    for name in "jpwh_991", "young1c":
        a = matrices[name]
        rows[name].update(gmres30_iters=iterations(krylov.gmres, a, atol=0, restart=30, callback_type="pr_norm"),
                          bicgstab_iters=iterations(krylov.bicgstab, a, atol=0))
    with open(folder / "reference.csv", "w", newline="") as file:
        table = csv.DictWriter(file, list({**rows["gr_30_30"], **rows["young1c"]}))
        table.writeheader()
        table.writerows(rows.values())
    return write_badly_scaled(folder, random)
