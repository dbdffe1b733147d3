"""The optimiser turned inside out. It runs in a thread of its own, and only while the caller waits for it."""

import queue
import threading
import weakref
from typing import Any

from ._arrays import Array, adopt
from ._optimize import minimize
from ._result import Result


class _Closed(BaseException):
    pass


class _Search:
    """The thread's side. It must not refer to the Optimizer, whose end is what stops it."""

    def __init__(self, bounds: Any, constraints: int, options: dict[str, Any]) -> None:
        self.questions: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self.answers: queue.SimpleQueue[tuple[Array, Array | None] | None] = queue.SimpleQueue()
        self.best: Result | None = None
        self._constraints: Array = None
        options["constraint"] = options.pop("constraints", None) or options.get("constraint")
        functions = [lambda _, k=k: self._constraints[:, k] for k in range(constraints)]
        self.thread = threading.Thread(target=self._run, args=(bounds, functions, options), daemon=True)
        self.thread.start()

    def close(self) -> None:
        self.answers.put(None)
        if self.thread is not threading.current_thread():
            self.thread.join()

    def _run(self, bounds: Any, functions: list[Any], options: dict[str, Any]) -> None:
        try:
            self.questions.put(("result", minimize(self._score, bounds, constraints=functions, vectorized=True,
                                                   callback=self._keep, **options)))
        except BaseException as error:
            self.questions.put(("error", error))

    def _score(self, points: Array) -> Array:
        self.questions.put(("points", points))
        answer = self.answers.get()
        if answer is None:
            raise _Closed
        values, self._constraints = answer
        return values

    def _keep(self, result: Result) -> None:
        self.best = result


class Optimizer:
    """The search of `minimize`, for a caller that evaluates the points itself.

        optimizer = quadriga.Optimizer(bounds, method="cmaes", evaluations=5000)
        while not optimizer.done:
            points = optimizer.ask()
            optimizer.tell([f(x) for x in points])
        best = optimizer.result.x

    It takes the bounds and the keywords of `minimize`, and asks for the points that a vectorized function would get.
    The method decides how many those are at a time. `constraints` are formulas, and `told_constraints` is the number of
    others, whose values go to `tell`. It runs in this process alone.
    """

    def __init__(self, bounds: Any, *, told_constraints: int = 0, **options: Any) -> None:
        if options.keys() & {"comm", "callback", "vectorized"}:
            raise ValueError("an Optimizer takes no comm, callback or vectorized")
        if not isinstance(told_constraints, int) or not 0 <= told_constraints <= 1000:
            raise ValueError("told_constraints: must be a whole number from 0 to 1000")
        self._objectives, self._constraints = options.get("objectives") or 1, told_constraints
        self._points: Array | None = None
        self._result: Result | None = None
        self._waits = True
        self._search = _Search(bounds, told_constraints, options)
        self._close = weakref.finalize(self, self._search.close)
        self._wait()

    @property
    def done(self) -> bool:
        """Whether the search has ended."""
        self._wait()
        return self._points is None

    @property
    def result(self) -> Result | None:
        """That of `minimize` at the end. Before, it is what a callback would get, or None in the first step."""
        self._wait()
        return self._search.best if self._result is None else self._result

    def ask(self) -> Array:
        """The points whose values are wanted, with a row for each. They are the same until `tell`."""
        if self.done:
            raise ValueError("the search has ended")
        return self._points

    def tell(self, values: Any, constraints: Any = None) -> None:
        """Takes a value for each point, or a row of several objectives. `constraints` has a row for each too."""
        count = len(self.ask())
        values = _told(values, "values", count, self._objectives)
        if (constraints is not None) != (self._constraints > 0):
            raise ValueError(f"constraints: the optimiser was made for told_constraints={self._constraints}")
        if constraints is not None:
            constraints = _told(constraints, "constraints", count, self._constraints)
        self._waits = True
        self._search.answers.put((values, constraints))
        self._wait()

    def close(self) -> None:
        """Ends the search and frees its memory, as dropping the optimiser does."""
        self._close()
        self._points, self._waits = None, False

    def _wait(self) -> None:
        """After a KeyboardInterrupt here, the next call waits again."""
        if not self._waits:
            return
        kind, value = self._search.questions.get()
        self._points, self._waits = value if kind == "points" else None, False
        if kind == "result":
            self._result = value
        if kind == "error":
            raise value


def _told(numbers: Any, name: str, count: int, width: int) -> Array:
    """A copy with that many rows and columns, which is complete when it returns."""
    library, array = adopt(numbers, name)
    shapes = [(count, width), (count,)] if width == 1 else [(count, width)]
    if tuple(array.shape) not in shapes or library.kind(array) == "c":
        raise ValueError(f"{name}: needs {width} real number{'s' * (width > 1)} for each of {count} points, but has "
                         f"the shape {tuple(array.shape)}")
    return library.to_numpy(array).reshape(count, width).copy()
