"""What the shape of an array says of the maps or coefficients in it. The shapes are healpy's."""

import math
from typing import Any, NamedTuple

from ._arrays import Array


class Axes(NamedTuple):
    """Those before the axes of one map or one set of coefficients."""

    batch: tuple[int, ...]
    components: int

    @property
    def entries(self) -> int:
        return math.prod(self.batch)


def leading_axes(shape: tuple[int, ...], spin: Any, scalars: bool, as_healpy: bool = True) -> Axes:
    """The last is that of the components if there is a spin, or if it has three that are not said to be scalars."""
    if 0 in shape:
        raise ValueError("the input is empty")
    last = shape[-1] if shape else None
    if scalars and spin:
        raise ValueError("give scalars=True or a spin above 0, and not both")
    if scalars or spin == 0 or spin is None and last != 3:
        return Axes(shape, 1)
    if last == 3 and spin is None and not as_healpy:
        raise ValueError("the input has three maps; give spin=2 if they are I, Q and U, or else scalars=True")
    if last == 2 or last == 3 and spin in (None, 2):
        return Axes(shape[:-1], last)
    raise ValueError(f"a field of spin {spin} has two components, on the axis before those of one map")


def grid_of(array: Array, grid: Any) -> tuple[str, tuple[int, ...]]:
    """The grid with its size, and the leading axes."""
    shape, name = tuple(array.shape), str(grid or "healpix").lower()
    kind = name.partition(":")[0]
    if kind in ("octahedral", "reduced") and shape:
        return str(grid), shape[:-1]
    if kind == "healpix":
        nside = math.isqrt(shape[-1] // 12) if shape else 0
        if nside == 0 or 12 * nside**2 != shape[-1]:
            raise ValueError(f"the input has the shape {shape}, whose last axis is not 12 nside^2 pixels; for another "
                             "grid than HEALPix, give grid='gl', 'cc', 'f1', 'dh' or 'mw'")
        found, leading = f"healpix:{nside}", shape[:-1]
    elif len(shape) < 2:
        raise ValueError(f"the input has the shape {shape}, but a map on {grid!r} ends in the axes (ntheta, nphi)")
    else:
        found, leading = f"{kind}:{shape[-2]}x{shape[-1]}", shape[:-2]
    if name not in (kind, found):
        raise ValueError(f"the input has the shape {shape}, which is {found} and not {grid}")
    return found, leading


def band_size(lmax: int, mmax: int) -> int:
    return mmax * (2 * lmax + 1 - mmax) // 2 + lmax + 1


def band_of(size: int, lmax: int | None, mmax: int | None) -> tuple[int, int]:
    """The band that is asked for if it has that many coefficients, and otherwise that of healpy.Alm.getlmax."""
    whole = (math.isqrt(8 * size + 1) - 3) // 2
    bands = [(whole, whole)]
    if mmax is not None and mmax >= 0:
        bands.insert(0, ((2 * size + mmax * mmax - mmax - 2) // (2 * mmax + 2), mmax))
    if lmax is not None:
        bands.insert(0, (lmax, lmax if mmax is None else mmax))
    for band in bands:
        if 0 <= band[1] <= band[0] and band_size(*band) == size:
            return band
    raise ValueError(f"the input has {size} coefficients, which no lmax has; give mmax if that is smaller")
