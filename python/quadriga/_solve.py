"""quadriga-solve."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, adopt, is_complex
from ._call import Call, Comm, is_file, with_options
from ._matrices import Sparse, as_sparse
from ._result import Result

_ARRAY_OPTIONS = {"coordinates": "float64", "near_null": None, "fields": "int64"}


def _add_columns(call: Call, name: str, array: Any, dtype: str | None = None) -> Array:
    array = call.add(name, array, dtype)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name}: has the shape {tuple(array.shape)}, where a vector or columns are expected")
    return array


def _add_matrix(call: Call, name: str, matrix: Any) -> None:
    sparse = matrix if isinstance(matrix, Sparse) else as_sparse(matrix)
    if sparse is not None:
        sparse.add_to(call, name)
    elif is_file(matrix):
        call.set({name: matrix})
    elif (dense := call.add(name, matrix)).ndim != 2:
        raise ValueError(f"{name}: has the shape {tuple(dense.shape)}, and a matrix has two axes")


def is_function(matrix: Any) -> bool:
    return hasattr(matrix, "matvec") or callable(matrix)


def product_with(matrix: Any) -> Callable[[Array], Array]:
    """Of a LinearOperator, a function or a matrix."""
    product: Callable[[Array], Array] = getattr(matrix, "matvec", matrix)
    return product if callable(product) else lambda x: matrix @ x


class System:
    """What a call takes of a system, apart from its vectors."""

    def __init__(self, a: Any, options: dict[str, Any]) -> None:
        self.a, self.options = a, options
        self.precond = None if isinstance(options.get("precond"), str) else options.pop("precond", None)
        self.shape: Any = options.pop("shape", None) or getattr(a, "shape", None)
        self.adjoint: Callable[[Array], Array] | None = None

    def add_to(self, call: Call, with_options: bool = True) -> None:
        options = dict(self.options)
        if is_function(self.a):
            self._describe_function(call)
        else:
            _add_matrix(call, "matrix", self.a)
        if options.get("precond_matrix") is not None:
            _add_matrix(call, "precond_matrix", options.pop("precond_matrix"))
        for name, dtype in _ARRAY_OPTIONS.items():
            if (array := options.pop(name, None)) is not None:
                _add_columns(call, name, array, dtype)
        if is_complex(self.a) or is_complex(self.precond):
            call.counts["complex"] = 1
        call.set(options)
        if not with_options:
            call.options.clear()
        self.add_functions(call)

    def add_functions(self, call: Call) -> None:
        def add(name: str, product: Callable[[Array], Array]) -> None:
            call.functions[name] = lambda x: call.export(product(call.library.receive(x)), f"what {name} returns")

        if is_function(self.a):
            add("matrix", product_with(self.a))
        if self.adjoint is not None:
            add("adjoint", self.adjoint)
        if self.precond is not None:
            add("precond", product_with(self.precond))

    def _describe_function(self, call: Call) -> None:
        if self.shape is None and "b" in call.arrays:
            call.counts["matrix.rows"] = len(call.arrays["b"][1])
            return
        try:
            rows, columns = map(operator.index, self.shape)
        except (TypeError, ValueError):
            raise ValueError("a function needs its shape, as in shape=(100, 100)") from None
        if not (0 <= rows < 2**62 and 0 <= columns < 2**62):
            raise ValueError(f"the shape {self.shape} is out of range")
        call.counts["matrix.rows"], call.counts["matrix.columns"] = rows, columns
        method = self.options.get("method") or "auto"
        if not hasattr(self.a, "rmatvec"):
            return
        if method in ("lsqr", "lsmr") or method == "auto" and self._has_adjoint(call, rows):
            self.adjoint = self.a.rmatvec

    def _has_adjoint(self, call: Call, rows: int) -> bool:
        """Every LinearOperator has the method, and only a call shows whether it works."""
        try:
            self.a.rmatvec(call.library.from_numpy(np.zeros(rows)))
        except NotImplementedError:
            return False
        return True


def add_vectors(call: Call, b: Any, x0: Any) -> None:
    for name, array in ("b", b), ("x0", x0):
        if array is not None:
            _add_columns(call, name, array)


def solution(call: Call, answer: _native.Answer, stacklevel: int | None = 4) -> Result:
    """Its x has the axes of b."""
    result = call.result(answer, ["residual_history"], stacklevel)
    if "b" in call.arrays and call.arrays["b"][1].ndim == 2:
        x = result.datasets["x"]
        result.datasets["x"] = x.T if x.ndim == 2 else x[:, None]
    return result


@with_options("solver", "solve_once", but="precond_matrix")
def solve(a: Any, b: Array | None = None, x0: Array | None = None, *, comm: Comm = None, local: bool = False,
          **options: Any) -> Result:
    """Solves a x = b, or a least-squares problem, as quadriga-solve does. The result has `x` and `residual_history`.

    a: A sparse or dense matrix, a LinearOperator, a function that multiplies a vector, or a file or generator.
    b: A vector, or one in each column. By default it is ones.
    x0: The starting guess. By default it is zeros.
    precond: A name, or else a LinearOperator, function or matrix that applies the inverse of the preconditioner.
    precond_matrix, coordinates, near_null, fields: Matrices and arrays, in place of the program's files.
    comm: An mpi4py communicator, whose ranks share the work. Each gives and gets the whole of every array.
    local: Each rank gives its own rows, with global columns, and gets its own part of x.
    """
    call = Call(comm, local)

    def fill() -> None:
        add_vectors(call, b, x0)
        System(a, options).add_to(call)

    return solution(call, call.run(_native.Task("solver"), "solve_once", fill))


class Solver:
    """One set-up for many right-hand sides, and for a sequence of matrices.

    It takes the matrix and the keywords of `solve`, and keeps copies of the arrays. A function needs `shape=`, and is
    called with arrays of the kind of b.
    """

    def __init__(self, a: Any, *, comm: Comm = None, local: bool = False, **options: Any) -> None:
        self._task = _native.Task("solver")
        self._comm, self._local = comm, local
        self._system = System(a, options)
        call = Call(comm, local, options.pop("like", None))
        call.run(self._task, "set_up", lambda: self._set_matrix(call, a, True))
        self._library = call.library

    def solve(self, b: Array | None = None, x0: Array | None = None) -> Result:
        """Solves for a vector, or for one in each column."""
        call = Call(self._comm, self._local, self._library if b is None else None)

        def fill() -> None:
            add_vectors(call, b, x0)
            self._system.add_functions(call)

        return solution(call, call.run(self._task, "solve", fill))

    def update(self, values: Any) -> None:
        """Takes another matrix of the same size, or a vector of new values in the order of the last matrix's data.

        It keeps the renumbering and the choice of preconditioner. On the same pattern, it also keeps AMG's aggregates,
        ILU's fill and LU's ordering.
        """
        call = Call(self._comm, self._local, self._library)

        def fill() -> None:
            last, matrix = self._system.a, values
            if is_function(last) or is_function(matrix) or is_file(matrix):
                raise ValueError("only a matrix in memory can be updated")
            if as_sparse(matrix) is None and adopt(matrix, "values")[1].ndim == 1:
                if not isinstance(last, Sparse) or len(matrix) != len(last.data):
                    raise ValueError(f"values: has {len(matrix)} items, where one is needed for each stored entry")
                matrix = last._replace(data=matrix)
            self._set_matrix(call, matrix, False)

        call.run(self._task, "update", fill)

    def _set_matrix(self, call: Call, a: Any, with_options: bool) -> None:
        self._system.a = a if isinstance(a, Sparse) else as_sparse(a) or a
        self._system.add_to(call, with_options)
