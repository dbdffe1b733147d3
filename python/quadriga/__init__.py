"""Krylov solvers, graph analytics, spherical harmonic transforms and global optimisation, on arrays in memory.

    x = quadriga.solve(a, b, rtol=1e-10).x
    distance = quadriga.Graph(a).sssp(0).distance
    alm = quadriga.sht.analysis(sky, lmax=32)
    best = quadriga.minimize(f, bounds, evaluations=5000).x

Keywords are the options of the programs quadriga-solve, -graph, -sht and -optimize, and a result's attributes are their
datasets and the keys of their summaries. Arrays may be NumPy's, CuPy's or PyTorch's, and results are of the same kind.
Bad input raises ValueError. With `comm=`, an mpi4py communicator, its ranks share the work.
"""

from . import _native, sht
from ._ask_tell import Optimizer
from ._graph import Graph
from ._optimize import fit, minimize
from ._result import QuadrigaWarning, Result
from ._sampling import Batch, Batches, Layer
from ._scipy import cg, gmres, lsmr, minres
from ._solve import Solver, solve

__version__: str = _native.version
backend: str = _native.backend
"""Where this build runs its kernels: "openmp", "cuda" and so on."""

__all__ = ["Batch", "Batches", "Graph", "Layer", "Optimizer", "QuadrigaWarning", "Result", "Solver", "backend", "cg",
           "fit", "gmres", "lsmr", "minimize", "minres", "sht", "solve"]
