"""The array libraries. None but NumPy is imported here: a caller that has their arrays has done that."""

import sys
from typing import Any

import numpy as np

from . import _native

Array = Any
"""Of NumPy, CuPy, PyTorch, or another library that has DLPack and the array API."""

_HOST_DEVICES = (1, 3, 11)  # In DLPack: plain memory, and what CUDA and ROCm have pinned.
_NUMBERS = {"b": "truth values", "i": "whole numbers", "f": "real numbers", "c": "complex numbers"}


class Library:
    """NumPy, and what every library does as NumPy does. An instance is for one device."""

    gpu: int | None = None

    def adopt(self, array: Any) -> Array:
        if isinstance(array, np.ma.MaskedArray):
            raise ValueError("a masked array would lose its mask; fill it first")
        return np.asarray(array)

    def kind(self, array: Array) -> str:
        """As NumPy's dtype.kind, with "i" for unsigned numbers too."""
        return "i" if array.dtype.kind == "u" else str(array.dtype.kind)

    def is_int32(self, array: Array) -> bool:
        return bool(getattr(array, "dtype", None) == np.int32)

    def cast(self, array: Array, dtype: str) -> Array:
        """Contiguous, and the array itself if it is so already."""
        return array.astype(dtype, order="C", copy=not array.flags.aligned)

    def export(self, array: Array, stream: int | None) -> Any:
        """What the native side borrows. The library makes `stream` wait for the caller's current one."""
        return array

    def receive(self, array: _native.Array) -> Array:
        return np.asarray(array)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array | None:
        """From the library's own pool of memory, if it has one that we may write to."""
        return np.empty(shape, dtype)

    def stack(self, arrays: list[Array]) -> Array:
        return np.stack(arrays)

    def from_numpy(self, array: Array) -> Array:
        return array

    def to_numpy(self, array: Array) -> Array:
        return array


class _Dlpack(Library):
    def __init__(self, module: Any, gpu: int | None) -> None:
        self.module, self.gpu = module, gpu

    def adopt(self, array: Any) -> Array:
        return array

    def kind(self, array: Array) -> str:
        return next((kind for kind, name in zip("bifc", ("bool", "integral", "real floating", "complex floating"))
                     if self.module.isdtype(array.dtype, name)), "O")

    def is_int32(self, array: Array) -> bool:
        return bool(array.dtype == self.module.int32)

    def cast(self, array: Array, dtype: str) -> Array:
        return self.module.astype(array, getattr(self.module, dtype), copy=False)

    def export(self, array: Array, stream: int | None) -> Any:
        return array.__dlpack__() if self.gpu is None else array.__dlpack__(stream=stream)

    def receive(self, array: _native.Array) -> Array:
        return self.module.from_dlpack(array)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array | None:
        return None

    def stack(self, arrays: list[Array]) -> Array:
        return self.module.stack(arrays)

    def from_numpy(self, array: Array) -> Array:
        return self.module.asarray(array)

    def to_numpy(self, array: Array) -> Array:
        return np.asarray(array)


class _Cupy(_Dlpack):
    kind = Library.kind

    def cast(self, array: Array, dtype: str) -> Array:
        return array.astype(dtype, order="C", copy=False)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array | None:
        return self.module.empty(shape, dtype)

    def to_numpy(self, array: Array) -> Array:
        return array.get()


class _Torch(_Dlpack):
    def adopt(self, array: Any) -> Array:
        if array.layout != self.module.strided or array.device.type not in ("cpu", "cuda"):
            raise ValueError(f"a tensor must be dense, and on the CPU or a GPU, not {array.layout} on {array.device}")
        return array.detach() if array.requires_grad else array

    def kind(self, array: Array) -> str:
        dtype = array.dtype
        if dtype == self.module.bool:
            return "b"
        return "f" if dtype.is_floating_point else "c" if dtype.is_complex else "i"

    def cast(self, array: Array, dtype: str) -> Array:
        wanted = getattr(self.module, dtype)
        return (array if array.dtype == wanted else array.to(wanted)).contiguous().resolve_conj().resolve_neg()

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array | None:
        return self.module.empty(shape, dtype=getattr(self.module, dtype), device=self._device())

    def from_numpy(self, array: Array) -> Array:
        return self.module.tensor(array, device=self._device())

    def to_numpy(self, array: Array) -> Array:
        return array.detach().cpu().numpy()

    def _device(self) -> int | str:
        return "cpu" if self.gpu is None else self.gpu


NUMPY = Library()


def is_tensor(array: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(array, torch.Tensor)


def library_of(array: Any) -> Library:
    """NumPy for whatever is no array of another library, such as a list."""
    if isinstance(array, (np.ndarray, np.generic)):
        return NUMPY
    if is_tensor(array):
        return _Torch(sys.modules["torch"], array.device.index if array.is_cuda else None)
    cupy = sys.modules.get("cupy")
    if cupy is not None and isinstance(array, cupy.ndarray):
        return _Cupy(cupy, array.device.id)
    if hasattr(array, "__dlpack_device__") and hasattr(array, "__array_namespace__"):
        kind, number = array.__dlpack_device__()
        return _Dlpack(array.__array_namespace__(), None if kind in _HOST_DEVICES else number)
    return NUMPY


def is_complex(thing: Any) -> bool:
    """Of an array, a list, a matrix or a LinearOperator."""
    if isinstance(thing, (list, tuple)):
        return any(map(is_complex, thing[:1]))
    dtype = getattr(thing, "dtype", None)
    return isinstance(thing, complex) or getattr(dtype, "kind", "") == "c" or getattr(dtype, "is_complex", False)


def adopt(array: Any, name: str) -> tuple[Library, Array]:
    """An array of numbers, and its library."""
    library = library_of(array)
    try:
        array = library.adopt(array)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name}: {error}") from None
    if library.kind(array) not in _NUMBERS:
        raise ValueError(f"{name}: must be an array of numbers, and not of {array.dtype}")
    return library, array


def prepare(array: Any, name: str, dtype: str | None = None) -> tuple[Library, Array]:
    """A contiguous array of that type, or else of float64 or complex128. No value is changed by more than rounding."""
    library, array = adopt(array, name)
    kind = library.kind(array)
    dtype = dtype or ("complex128" if kind == "c" else "float64")
    if dtype[0] == "i" and kind == "f":
        whole = library.cast(array, dtype)
        if not bool((whole == array).all()):
            raise ValueError(f"{name}: must hold whole numbers")
        return library, whole
    if kind == "c" and dtype[0] != "c":
        raise ValueError(f"{name}: must hold {_NUMBERS[dtype[0]]}, and not complex ones")
    return library, library.cast(array, dtype)
