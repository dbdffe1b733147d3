"""One call of the native side: its arguments, its ranks, and their agreement on how it went."""

import functools
import numbers
import operator
import os
import pickle
import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from . import _native
from ._arrays import NUMPY, Array, Library, library_of, prepare
from ._result import QuadrigaWarning, Result

Comm = Any
"""An intracommunicator of mpi4py, or None for this process alone."""

_Value = TypeVar("_Value")
_Function = TypeVar("_Function", bound=Callable[..., Any])

_alone: list[_native.Ranks] = []


@functools.cache
def _ranks_key() -> int:
    from mpi4py import MPI
    return int(MPI.Comm.Create_keyval())


def _ranks_of(comm: Comm, gpu: int | None) -> _native.Ranks:
    """They live as long as the communicator does."""
    if comm is None:
        if not _alone:
            _alone.append(_native.Ranks(None, gpu))
        return _alone[0]
    ranks: _native.Ranks | None = comm.Get_attr(_ranks_key())
    if ranks is None:
        ranks = _native.Ranks(comm.py2f(), gpu)
        comm.Set_attr(_ranks_key(), ranks)
    return ranks


def _require_communicator(comm: Comm) -> None:
    if not hasattr(comm, "py2f"):
        raise ValueError(f"comm: must be a communicator of mpi4py, and not {type(comm).__name__}")
    from mpi4py import MPI
    if not MPI.Is_initialized() or MPI.Is_finalized():
        raise ValueError("comm: MPI is not running")
    if not isinstance(comm, MPI.Comm) or comm == MPI.COMM_NULL or comm.Is_inter():
        raise ValueError("comm: must be an intracommunicator that has not been freed")


def _packed(error: BaseException) -> bytes:
    try:
        packed = pickle.dumps(error)
        pickle.loads(packed)
        return packed
    except Exception:
        return pickle.dumps(RuntimeError(f"{type(error).__name__}: {error}"))


def agree(comm: Comm, work: Callable[[], _Value]) -> _Value:
    """Returns what `work` does. If that raises an exception on any rank, all raise one: their own, or a copy."""
    if comm is None:
        return work()
    error = None
    try:
        value = work()
    except BaseException as caught:
        error = caught
    # A Failure is the library's way to end a call in which a function has raised something on another rank.
    errors = comm.allgather(None if error is None else (isinstance(error, _native.Failure), _packed(error)))
    if error is not None and not isinstance(error, _native.Failure):
        raise error
    if raised := [one for one in errors if one is not None]:
        raise pickle.loads(min(raised, key=operator.itemgetter(0))[1])
    return value


def _text(name: str, value: Any) -> str:
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, (str, os.PathLike)):
        text = os.fsdecode(value)
        if "\0" in text or not text.isascii() and text.encode(errors="replace").decode() != text:
            raise ValueError(f"{name}: the text has a zero byte, or is not valid Unicode")
        return text
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, numbers.Complex):
        return repr(complex(value))
    raise ValueError(f"{name}: must be a number, a text or a list of those, and not {type(value).__name__}")


def _texts(name: str, value: Any) -> list[str]:
    if hasattr(value, "tolist"):
        value = value.tolist()
    return [_text(name, one) for one in (value if isinstance(value, (list, tuple, range)) else [value])]


def is_file(value: Any) -> bool:
    return isinstance(value, (str, os.PathLike))


class Call:
    """The arguments of a step. binding.hpp says what they are, and each task's file which names it takes."""

    def __init__(self, comm: Comm = None, local: bool = False, like: Any = None) -> None:
        if comm is not None:
            _require_communicator(comm)
        self.comm, self.local = comm, bool(local)
        self.options: dict[str, list[str]] = {}
        self.arrays: dict[str, tuple[Library, Array]] = {}
        self.texts: dict[str, list[str]] = {}
        self.counts: dict[str, int] = {}
        self.functions: dict[str, Callable[..., Any]] = {}
        self.aliases: dict[str, str] = {}
        """What to say in messages, in place of names that the caller has never seen."""
        self.library = NUMPY if like is None else like if isinstance(like, Library) else library_of(like)
        """Of the results. Unless `like` says, it is that of the first array that is not NumPy's."""
        self._follows_arrays = like is None
        self._stream: int | None = None

    def set(self, options: Mapping[str, Any]) -> None:
        """A keyword that is None is left out."""
        for name, value in options.items():
            if value is not None:
                self.options[name.rstrip("_").replace("_", "-")] = _texts(name, value)

    def add(self, name: str, array: Any, dtype: str | None = None, label: str | None = None) -> Array:
        """Returns the array as the native side will see it."""
        library, array = self.arrays[name] = prepare(array, label or name, dtype)
        if self._follows_arrays and self.library is NUMPY:
            self.library = library
        return array

    def export(self, array: Any, name: str, dtype: str | None = None) -> Any:
        """For a function to return."""
        library, array = prepare(array, name, dtype)
        return library.export(array, self._stream)

    def run(self, task: _native.Task, step: str, fill: Callable[[], object] = lambda: None) -> _native.Answer:
        """`fill` completes the arguments first. It may fail on one rank alone."""
        agree(self.comm, fill)
        if self.comm is not None:
            self._require_alike(step)
        gpus = [library.gpu for library, _ in self.arrays.values() if library.gpu is not None]
        ranks = _ranks_of(self.comm, gpus[0] if gpus else self.library.gpu)
        self._stream = stream = ranks.stream
        request = agree(self.comm, lambda: _native.Request(
            ranks, self.options,
            {name: library.export(array, stream) for name, (library, array) in self.arrays.items()},
            self.texts, self.counts, self.functions, self.local, self.library.gpu is not None))
        try:
            return agree(self.comm, lambda: request.run(task, step))
        except ValueError as error:
            if any(name in str(error) for name in self.aliases):
                raise ValueError(self._plain(str(error))) from None
            raise

    def result(self, answer: _native.Answer, on_host: Iterable[str] = (), stacklevel: int | None = 3) -> Result:
        """It gives the answer's warnings at that level of the stack. The datasets `on_host` are NumPy's in any case."""
        if stacklevel is not None:
            for message in answer.warnings():
                warnings.warn(self._plain(message).removeprefix("warning: "), QuadrigaWarning, stacklevel)
        datasets = {name: (NUMPY if name in on_host else self.library).receive(array)
                    for name, array in answer.arrays().items()}
        summary, aliases = answer.summary, self.aliases

        def plain_summary() -> dict[str, Any]:
            found = summary()
            found["notes"] = [_replaced(note, aliases) for note in found["notes"]]
            return found

        return Result(datasets, plain_summary)

    def _plain(self, message: str) -> str:
        return _replaced(message, self.aliases)

    def _require_alike(self, step: str) -> None:
        """Ranks that went different ways would wait for each other for ever."""
        arrays = {name: None if self.local else (tuple(array.shape), library.kind(array))
                  for name, (library, array) in self.arrays.items()}
        counts = {name: count for name, count in self.counts.items() if not (self.local and "." in name)}
        own = [step, self.local, self.options, sorted(self.functions), arrays, counts]
        first = self.comm.bcast(own)

        def compare() -> None:
            if own[:4] != first[:4]:
                raise ValueError("every rank must make the same call, with the same options")
            if own != first:
                raise ValueError("every rank must give the same arrays" + (
                    "" if self.local else "; where a call takes local=True, each may give its own part instead"))

        agree(self.comm, compare)


def _replaced(message: str, aliases: Mapping[str, str]) -> str:
    for name, alias in aliases.items():
        message = message.replace(name, alias)
    return message


def with_options(kind: str, step: str, but: str = "") -> Callable[[_Function], _Function]:
    """Ends a docstring with the program's own help on its options, but for those named."""

    def document(function: _Function) -> _Function:
        lines = [textwrap.fill(f"{name}={form}: {text}" + (f" [{default}]" if default else ""), 116,
                               initial_indent="  ", subsequent_indent="      ")
                 for name, form, text, default in _native.options(kind, step) if name not in but.split()]
        first, _, rest = (function.__doc__ or "").partition("\n")
        rest = textwrap.dedent(rest).rstrip()
        function.__doc__ = "\n".join([first, rest, "", "Options, with their defaults:", *lines])
        return function

    return document
