"""quadriga-optimize."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _native
from ._arrays import NUMPY, Array, Library, adopt, library_of
from ._call import Call, Comm, is_file, with_options
from ._edges import column_names, column_of
from ._result import Result

Function = Callable[[Array], Any]
Callback = Callable[[Result], object] | None


def _numbers(array: Any, name: str) -> Array:
    library, array = adopt(array, name)
    if library.kind(array) == "c":
        raise ValueError(f"{name}: must be real")
    return np.asarray(library.to_numpy(array), float)


def _set_bounds(call: Call, bounds: Any) -> None:
    if bounds is None or isinstance(bounds, str):
        return call.set({"bounds": bounds})
    if hasattr(bounds, "lb"):
        bounds = np.stack(np.broadcast_arrays(bounds.lb, bounds.ub), -1)
    ranges = _numbers(bounds, "bounds")
    if ranges.ndim not in (1, 2) or ranges.shape[-1] != 2 or ranges.size == 0:
        raise ValueError("bounds: give a pair (low, high) for each variable, or one pair and dim")
    if ranges.ndim == 2:
        call.counts["dimension"] = len(ranges)
    call.set({"bounds": [f"{low!r}:{high!r}" for low, high in ranges.reshape(-1, 2).tolist()]})


def _scores(library: Library, value: Any, name: str, shape: tuple[int, ...]) -> list[Array]:
    """The columns of what a function of a batch has returned."""
    own, array = adopt(value, f"what {name} returns")
    if tuple(array.shape) not in (shape, (*shape, 1)):
        raise ValueError(f"{name} returned the shape {tuple(array.shape)}, where {shape} is needed")
    if own.gpu != library.gpu or type(own) is not type(library):
        array = library.from_numpy(own.to_numpy(array))
    return list(array.reshape(shape[0], -1).T)


def _add_objective(call: Call, function: Function, constraints: list[Function], objectives: int,
                   vectorized: bool) -> None:
    outputs = [(function, "the objective", (objectives,) if objectives > 1 else ())]
    outputs += [(constraint, "a constraint", ()) for constraint in constraints]

    def score_batch(x: _native.Array) -> Any:
        points, library = call.library.receive(x), call.library
        # Each function may change its argument, so all but the last get a copy.
        rows = [row for k, (one, name, shape) in enumerate(outputs, 1)
                for row in _scores(library, one(points + 0 if k < len(outputs) else points), name,
                                   (len(points), *shape))]
        return call.export(rows[0] if len(rows) == 1 else library.stack(rows), "what the objective returns", "float64")

    def score_points(x: _native.Array) -> Any:
        points = call.library.receive(x)
        scores = np.empty((len(points), objectives + len(constraints)))
        for row, point in zip(scores, points):
            first = 0
            for k, (one, name, shape) in enumerate(outputs, 1):
                value, count = one(point + 0 if k < len(outputs) else point), shape[0] if shape else 1
                if not isinstance(value, float) or count > 1:
                    value = _numbers(value, f"what {name} returns").reshape(-1)
                    if len(value) != count:
                        raise ValueError(f"{name} returned {len(value)} numbers, where {count} is needed")
                row[first:first + count] = value
                first += count
        return np.ascontiguousarray(scores.T)

    call.functions["objective"] = score_batch if vectorized else score_points
    call.counts.update(constraints=len(constraints), vectorized=bool(vectorized))


def _named(datasets: dict[str, Any]) -> dict[str, Any]:
    """With SciPy's names for the best point and its value too."""
    datasets = {name: array[()] if array.ndim == 0 else array for name, array in datasets.items()}
    if "best_point" in datasets:
        datasets["x"], datasets["fun"] = datasets["best_point"], datasets["best_value"]
    return datasets


def _add_callback(call: Call, callback: Callback) -> None:
    def show(**arrays: _native.Array) -> Any:
        assert callback is not None
        datasets = _named({name: NUMPY.receive(array) for name, array in arrays.items()})
        summary = {"evaluations": int(datasets.pop("evaluations")), "feasible": bool(datasets.pop("feasible"))}
        try:
            stops = callback(Result(datasets, summary))
        except StopIteration:
            stops = True
        return np.zeros(1) if stops else None

    if callback is not None:
        call.functions["callback"] = show


def _listed(things: Any) -> list[Any]:
    return [] if things is None else list(things) if isinstance(things, (list, tuple)) else [things]


def _set_options(call: Call, formulas: list[Any], options: dict[str, Any]) -> None:
    if not all(isinstance(one, str) for one in formulas):
        raise ValueError("a constraint is a formula such as 'x1+x2<=1'; or, if the objective is a function, a function "
                         "whose value must be at most 0")
    if not all(isinstance(one, str) for one in _listed(options.get("integer"))):
        raise ValueError("integer: name the variables, as in ['x1', 'x3'], or give 'all'")
    call.set({**options, "constraint": formulas + _listed(options.get("constraint")) or None})


def _search(call: Call, fill: Callable[[], None]) -> Result:
    answer = call.run(_native.Task("search"), "search", fill)
    result = call.result(answer, list(answer.arrays()), 4)
    result.datasets = _named(result.datasets)
    return result


@with_options("search", "search",
              but="formula objective bounds constraint fit data parameters sigma loss loss_scale missing")
def minimize(fun: Function | str | list[str] | None = None, bounds: Any = None, *, constraints: Any = None,
             vectorized: bool = False, callback: Callback = None, comm: Comm = None, like: Array | None = None,
             **options: Any) -> Result:
    """Looks for the global minimum within bounds, as quadriga-optimize does. The result has `x` and `fun`.

    fun: A function of one point, or a formula. With `objectives=N` a function returns that many values, as a list of
        formulas does, and the result has `pareto_points` and `pareto_values`. NaN marks a point as invalid.
    bounds: A pair (low, high) for each variable, one pair for all, or SciPy's Bounds.
    constraints: Formulas such as "x1+x2<=1", and functions like `fun` whose one value must be at most 0.
    vectorized: The functions take an array with a row for each point, and return a value for each.
    callback: Is called after each step with the result so far. It returns True or raises StopIteration to stop.
    comm: An mpi4py communicator, whose ranks share the points. Every rank gets the result.
    like: An array of the kind and on the device that the functions are to get. By default they get what `bounds` is.
    """
    call = Call(comm, like=library_of(bounds) if like is None else like)

    def fill() -> None:
        given = _listed(constraints)
        if callable(fun):
            objectives = options.get("objectives") or 1
            if not isinstance(objectives, (int, np.integer)):
                raise ValueError("objectives: must be a whole number")
            _add_objective(call, fun, [one for one in given if callable(one)], int(objectives), vectorized)
            given = [one for one in given if not callable(one)]
        else:
            call.set({"formula" if isinstance(fun, str) else "objective": fun})
        _set_bounds(call, bounds)
        _add_callback(call, callback)
        _set_options(call, given, options)

    return _search(call, fill)


def _add_data(call: Call, data: Any, options: dict[str, Any]) -> None:
    names = column_names(data)
    if names is None:
        raise ValueError("data: give a dictionary of columns, a data frame, an array of records or a file")
    columns = {str(name): column_of(data, name) for name in names}
    if not (options.get("sigma") is None or np.isscalar(options["sigma"])):
        name = "sigma"
        while name in columns:
            name += "_"
        columns[name], options["sigma"] = adopt(options["sigma"], "sigma")[1], name
    call.texts["columns"] = list(columns)
    for k, (name, column) in enumerate(columns.items()):
        has_numbers = not isinstance(column, np.ndarray) or column.dtype.kind in "biuf"
        if call.add(f"column{k}", column if has_numbers else [], "float64", name).ndim != 1:
            raise ValueError(f"data: the column {name!r} is not a vector")


def _parameter(name: str, given: Any) -> str:
    parts = [] if given is None else _listed(given)
    return name + "=" * bool(parts) + ":".join("" if part is None else repr(float(part)) for part in parts)


@with_options("search", "search", but="function instance atoms formula objective fit data parameters command plugin "
              "command_constraints workers evaluation_timeout work_folder repeatable log plugin_arg objectives bounds "
              "constraint maximize")
def fit(model: str, data: Any, parameters: Any = None, *, bounds: Any = None, constraints: Any = None,
        callback: Callback = None, comm: Comm = None, **options: Any) -> Result:
    """Fits a model to data, with no need of starts or bounds, as quadriga-optimize --fit does.

    The result has `parameters` and `parameter_errors` by name, `x`, `covariance`, `fitted` and `residuals`.

    model: An equation in the columns and the parameters, such as "y = a*exp(-t/tau) + c".
    data: A dictionary of columns, a data frame, an array of records or a file.
    parameters: Their names, as in "a,tau=2,c=1:0:5"; or a dictionary with None, a start, (low, high) or
        (start, low, high) for each. By default they are b1, b2 and so on.
    sigma: Each row's standard deviation: an array, a number, a column's name or a formula.
    """
    call = Call(comm, like=NUMPY)

    def fill() -> None:
        if not isinstance(model, str):
            raise ValueError("the model is an equation such as 'y = a*exp(-t/tau)'; for a function, see minimize")
        if not is_file(data):
            _add_data(call, data, options)
        names = [_parameter(*one) for one in parameters.items()] if isinstance(parameters, Mapping) else parameters
        call.set({"fit": model, "data": data if is_file(data) else "data", "parameters": names})
        _set_bounds(call, bounds)
        _add_callback(call, callback)
        _set_options(call, _listed(constraints), options)

    return _search(call, fill)
