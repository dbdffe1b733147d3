"""Stand-ins for the functions of scipy.sparse.linalg, with SciPy's arguments, defaults and results.

Further keywords are those of `solve`. `tol` is what SciPy called `rtol` before version 1.12.
"""

import math
import numbers
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, adopt, is_complex
from ._call import Call
from ._matrices import as_sparse
from ._result import Result
from ._solve import System, add_vectors, is_function, product_with, solution

Callback = Callable[[Any], object] | None


def _vector(array: Any, name: str) -> Array:
    array = adopt(array, name)[1]
    if array.ndim > 2 or array.ndim == 2 and array.shape[1] != 1:
        raise ValueError(f"{name}: has the shape {tuple(array.shape)}, where one vector is expected")
    return array.reshape(-1)


def _matrix(a: Any) -> Any:
    if len(getattr(a, "shape", ())) > 2:
        raise ValueError(f"A: expected 2-D, but it has the shape {tuple(a.shape)}")
    if is_function(a) or as_sparse(a) is not None:
        return a
    a = adopt(a, "A")[1]
    return a.reshape(1, -1) if a.ndim < 2 else a


def _is_single(array: Any) -> bool:
    return str(getattr(array, "dtype", "")).endswith(("float32", "complex64"))


def _solve(a: Any, b: Any, x0: Any, precond: Any, options: dict[str, Any], iterate: Callback = None,
           residual: Callback = None, every: int = 1, check: bool = False) -> Result:
    call = Call(options.pop("comm", None), options.pop("local", False))

    def show(x: _native.Array) -> None:
        assert iterate is not None
        iterate(call.library.receive(x))

    def tell(norm: _native.Array) -> None:
        assert residual is not None
        residual(np.asarray(norm).flat[0])

    def fill() -> None:
        matrix, rhs = _matrix(a), _vector(b, "b")
        if isinstance(x0, str) and x0 == "Mb":
            guess = rhs if precond is None else product_with(precond)(rhs)
        else:
            guess = x0
        add_vectors(call, rhs, None if guess is None else _vector(guess, "x0"))
        System(matrix, options if precond is None else {**options, "precond": precond}).add_to(call)
        call.counts.update(every=every, check=bool(check))
        call.functions.update({name: function for name, function, wanted in (
            ("iterate", show, iterate), ("residual", tell, residual)) if wanted is not None})

    answer = call.run(_native.Task("solver"), "solve_once", fill)
    result = solution(call, answer, None)
    if _is_single(b) and (_is_single(a) or not hasattr(a, "dtype")):
        result.datasets["x"] = call.library.cast(result.x, "complex64" if is_complex(result.x) else "float32")
    return result


def _tolerances(rtol: float, tol: float | None, atol: float) -> dict[str, float]:
    """SciPy allows the larger of the two bounds, and the library their sum. Its options are finite numbers."""
    bounds = {"rtol": rtol if tol is None else tol, "atol": atol}
    for name, bound in bounds.items():
        if not isinstance(bound, numbers.Real):
            raise ValueError(f"{name}: must be a real number, and not {bound!r}")
    share = 0.5 if all(bounds.values()) else 1
    return {name: min(share * float(bound), 1e300) for name, bound in bounds.items()}


def _info(result: Result, limit: int) -> int:
    """0 for success, a count for a tolerance that was not reached, and -1 for a breakdown."""
    if result.status in ("converged", "rounding_limit"):
        return 0
    return {"breakdown": -1, "iteration_limit": limit}.get(result.status, max(result.iterations, 1))


def _size(a: Any, b: Any) -> int:
    return int(a.shape[-1]) if getattr(a, "shape", ()) else len(_vector(b, "b"))


def cg(A: Any, b: Array, x0: Array | None = None, *, rtol: float = 1e-5, atol: float = 0.0,
       maxiter: int | None = None, M: Any = None, callback: Callback = None, tol: float | None = None,
       **options: Any) -> tuple[Array, int]:
    """Conjugate gradients for a Hermitian positive definite A, as scipy.sparse.linalg.cg. Returns x and info."""
    limit = 10 * _size(A, b) if maxiter is None else maxiter
    result = _solve(A, b, x0, M, {"method": "cg", "max_iterations": limit, **_tolerances(rtol, tol, atol), **options},
                    callback)
    return result.x, _info(result, limit)


def minres(A: Any, b: Array, x0: Array | None = None, *, rtol: float = 1e-5, shift: float = 0.0,
           maxiter: int | None = None, M: Any = None, callback: Callback = None, show: bool = False,
           check: bool = False, tol: float | None = None, **options: Any) -> tuple[Array, int]:
    """MINRES for a Hermitian A - shift I, as scipy.sparse.linalg.minres. Returns x and info.

    A is checked in any case, and M with `check`. `rtol` bounds the residual relative to b.
    """
    limit = 5 * _size(A, b) if maxiter is None else maxiter
    options = {"method": "minres", "max_iterations": limit, "shift": shift, **_tolerances(rtol, tol, 0), **options}
    result = _solve(A, b, x0, M, options, callback, check=check)
    if show:
        print(result)
    return result.x, 0 if result.status == "least_squares" else _info(result, limit)


def gmres(A: Any, b: Array, x0: Array | None = None, *, rtol: float = 1e-5, atol: float = 0.0,
          restart: int | None = None, maxiter: int | None = None, M: Any = None, callback: Callback = None,
          callback_type: str | None = None, tol: float | None = None, **options: Any) -> tuple[Array, int]:
    """Restarted GMRES, as scipy.sparse.linalg.gmres. Returns x and info.

    `maxiter` counts restarts, unless there is a callback of the type "legacy", which is the default. M is applied on
    the right, so the norms that a callback gets are of the true residual, over that of b.
    """
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(f"callback_type: {callback_type!r} is not one of x, pr_norm, legacy")
    if callback is not None and callback_type is None:
        warnings.warn("gmres was called without specifying `callback_type`, and takes 'legacy'", DeprecationWarning, 2)
    size = _size(A, b)
    length, limit = min(20 if restart is None else restart, max(size, 1)), 10 * size if maxiter is None else maxiter
    counts_steps = callback is not None and callback_type in (None, "legacy")
    options = {"method": "gmres", "restart": length,
               "max_iterations": min(limit if counts_steps else limit * length, 2**62),
               **_tolerances(rtol, tol, atol), **options}
    if callback is None or callback_type == "x":
        result = _solve(A, b, x0, M, options, callback, every=length)
    else:
        tell, scale = callback, math.sqrt(float((abs(_vector(b, "b"))**2).sum())) or 1
        result = _solve(A, b, x0, M, options, residual=lambda norm: tell(norm / scale))
    return result.x, _info(result, limit)


def lsmr(A: Any, b: Array, damp: float = 0.0, atol: float = 1e-6, btol: float = 1e-6, conlim: float = 1e8,
         maxiter: int | None = None, show: bool = False, x0: Array | None = None,
         **options: Any) -> tuple[Array, int, int, float, float, float, float, float]:
    """Least squares, as scipy.sparse.linalg.lsmr. Returns x, istop, itn, normr, normar, norma, conda and normx.

    It stops once |r| <= btol |b| or |A^H r| <= atol |A| |r|, and not for `conlim`.
    """
    limit = min(_matrix(A).shape) if maxiter is None and hasattr(_matrix(A), "shape") else maxiter
    result = _solve(A, b, x0, None, {"method": "lsmr", "damp": damp, "rtol": btol, "ls_tol": min(atol, 1e-2),
                                     "max_iterations": limit, **options})
    if show:
        print(result)
    stop = {"converged": 1, "least_squares": 2, "rounding_limit": 4, "iteration_limit": 7}.get(result.status, 6)
    normal = result.normal_residual * result.matrix_norm * result.residual_norm if result.residual_norm else 0.0
    return (result.x, stop if result.iterations else 0, result.iterations, result.residual_norm, normal,
            result.matrix_norm, result.condition_estimate, result.solution_norm)
