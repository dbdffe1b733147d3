"""Transforms that are planned once."""

import math
import sys
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, is_tensor, library_of
from ._call import Call, Comm, with_options


def needs_gradient(array: Any) -> bool:
    return bool(is_tensor(array) and array.requires_grad and sys.modules["torch"].is_grad_enabled())


class Plan:
    """Synthesis, its adjoint and analysis, for one grid, band and spin.

    They read and write the caller's arrays where those are, if they are contiguous doubles on the library's device.
    Every pixel must have data. Any leading axes are a batch. Synthesis and the adjoint are differentiable in PyTorch.

    map_shape, alm_shape: Of one entry, with an axis for its components if it has several.
    grid, lmax, mmax, spin: As the program's summary has them.
    """

    @with_options("plan", "set_up", but="grid")
    def __init__(self, grid: str | None = None, *, polarised: bool = False, batch: int = 1, comm: Comm = None,
                 local: bool = False, **options: Any) -> None:
        """Plans the transforms.

        grid: As in "healpix:512" or "gl:256x512". Without a size, it is the usual one for lmax.
        polarised: An entry is I, Q and U, or T, E and B.
        batch: How many entries are transformed together, at the cost of memory. A call may have any number.
        comm: An mpi4py communicator, whose ranks share the work. Each gives and gets the whole of every array.
        local: Each rank gives and gets only its `local_pixels` and `local_coefficients`, which are indices.
        """
        call = Call(comm, local)

        def fill() -> None:
            if not isinstance(batch, (int, np.integer)) or abs(batch) > 2**62:
                raise ValueError("batch: must be a whole number")
            call.set({**options, "grid": grid, "input": "gen:random"})
            call.counts.update(batch=batch, polarised=bool(polarised))
            call.aliases["gen:random"] = "a plan"

        self._task, self._comm, self._local = _native.Task("plan"), comm, local
        found = call.result(call.run(self._task, "set_up", fill))
        self.grid: str = found.grid
        self.lmax: int = found.lmax
        self.mmax: int = found.mmax
        self.spin: int = found.spin
        self.local_pixels: Array | None = found.datasets.get("local_pixels")
        self.local_coefficients: Array | None = found.datasets.get("local_coefficients")
        components = (found.components,) if found.components > 1 else ()
        pixels = [len(found.local_pixels)] if local else found.map_shape.tolist()
        self.map_shape: tuple[int, ...] = (*components, *pixels)
        self.alm_shape: tuple[int, ...] = (*components, len(found.local_coefficients) if local else found.coefficients)
        self._weights: dict[Any, Array] = {}

    def synthesis(self, alm: Array) -> Array:
        """Maps from coefficients."""
        if needs_gradient(alm):
            from ._autograd import Synthesis
            return Synthesis.apply(alm.to(sys.modules["torch"].complex128), self)
        return self._run("synthesis", alm, self.alm_shape, "complex128", self.map_shape, "float64")

    def adjoint(self, maps: Array) -> Array:
        """The adjoint of synthesis: a sum over the pixels with no weights."""
        if needs_gradient(maps):
            from ._autograd import Adjoint
            return Adjoint.apply(maps, self)
        return self._run("adjoint", maps, self.map_shape, "float64", self.alm_shape, "complex128")

    def analysis(self, maps: Array) -> Array:
        """Coefficients from maps. On HEALPix it takes the plan's `iterations`."""
        refuse_gradient(maps, "analysis")
        return self._run("analysis", maps, self.map_shape, "float64", self.alm_shape, "complex128")

    def _run(self, step: str, array: Array, shape: tuple[int, ...], dtype: str, result_shape: tuple[int, ...],
             result_dtype: str) -> Array:
        call = Call(self._comm, self._local)
        shapes = []

        def fill() -> None:
            given = tuple(call.add("input", array, dtype, "the input").shape)
            batch = given[:len(given) - len(shape)]
            if batch + shape != given:
                raise ValueError(f"the input has the shape {given}, which must end in the plan's {shape}")
            shapes.append(batch + result_shape)
            call.counts["entries"] = math.prod(batch)
            if (output := call.library.empty(shapes[0], result_dtype)) is not None:
                call.arrays["output"] = call.library, output

        answer = call.run(self._task, step, fill)
        if step == "analysis":
            call.result(answer, stacklevel=4)
        if "output" in call.arrays:
            return call.arrays["output"][1]
        return call.library.receive(answer.arrays()["output"]).reshape(shapes[0])

    def _multiplicities(self, like: Array) -> Array:
        """1 for each coefficient with m = 0, and 2 for the others."""
        if like.device not in self._weights:
            places = np.arange(self.alm_shape[-1]) if self.local_coefficients is None else self.local_coefficients
            self._weights[like.device] = library_of(like).from_numpy(np.where(places > self.lmax, 2.0, 1.0))
        return self._weights[like.device]


def refuse_gradient(array: Any, name: str) -> None:
    if needs_gradient(array):
        raise ValueError(f"{name} is not differentiable, as synthesis and adjoint are; detach the tensor")
