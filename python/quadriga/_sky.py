"""A command of quadriga-sht on arrays, as python/binding/sky.cpp takes it."""

import functools
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, adopt
from ._call import Call, is_file
from ._edges import column_names, column_of
from ._plan import refuse_gradient
from ._result import Result
from ._sky_shapes import Axes, band_of, grid_of, leading_axes

UNSEEN = -1.6375e30
"""HEALPix's value for a pixel without data. NaN will do too."""

HEALPY_ORDER = ("TT", "EE", "BB", "TE", "EB", "TB")


def _whole(options: dict[str, Any], name: str) -> int | None:
    try:
        return None if options.get(name) is None else operator.index(options[name])
    except TypeError:
        raise ValueError(f"{name}: must be a whole number") from None


def _filled(maps: Any) -> Any:
    """healpy's masked arrays are maps with holes."""
    return np.where(maps.mask, UNSEEN, maps.data.astype(float)) if isinstance(maps, np.ma.MaskedArray) else maps


class SkyCall(Call):
    def __init__(self, command: str, keywords: dict[str, Any]) -> None:
        self.command, self.keywords = command, keywords
        super().__init__(keywords.pop("comm", None), like=keywords.pop("like", None))
        self.axes = Axes((), 1)

    def take_nside(self) -> None:
        """The first step."""
        if (nside := self.keywords.pop("nside", None)) is not None:
            if self.keywords.get("grid") is not None:
                raise ValueError("give nside or grid, and not both")
            self.keywords["grid"] = f"healpix:{nside}"

    def add_maps(self, maps: Any, second: Any = None, names: tuple[str, str] = ("input", "map2"),
                 scalars: bool = False) -> None:
        """`names` are the program's for the two."""
        options = self.keywords
        array = self._add_input("input", _filled(maps), "float64")
        key = "input_grid" if self.command == "resample" else "grid"
        options[key], leading = grid_of(array, options.get(key))
        self._set_axes(leading, names[0], scalars, options[key].startswith("healpix"))
        if second is None:
            return
        if (other := self._add_input("input2", _filled(second), "float64")).shape != array.shape:
            raise ValueError(f"the inputs have the shapes {tuple(array.shape)} and {tuple(other.shape)}")
        options[names[1]] = options[names[0]]

    def add_coefficients(self, alm: Any) -> None:
        options = self.keywords
        array = self._add_input("input", alm, "complex128")
        lmax, mmax = _whole(options, "lmax"), _whole(options, "mmax")
        self.counts["lmax"], self.counts["mmax"] = band = band_of(array.shape[-1], lmax, mmax)
        options["lmax"] = lmax = band[0] if lmax is None else lmax
        if mmax is None and self.command != "rotate":
            options["mmax"] = min(lmax, band[1])
        self._set_axes(tuple(array.shape[:-1]), "input")

    def add_values(self, values: Any) -> None:
        self._set_axes(tuple(self._add_input("input", values, "float64").shape[:-1]), "input")

    def add_spectra(self, spectra: Any) -> None:
        count = _whole(self.keywords, "count")
        self.axes = Axes(() if count is None else (count,), 1)
        if is_file(spectra):
            self.keywords["input"] = spectra
            return
        if isinstance(spectra, Mapping):
            self._add_table("spectra", spectra, list(spectra))
        else:
            library, array = adopt(spectra, "spectra")
            if array.ndim not in (1, 2) or array.ndim == 2 and len(array) not in (1, 4, 6):
                raise ValueError("spectra: give TT, or the rows TT, EE, BB and TE, and then perhaps EB and TB")
            rows = self.add("spectra", array[None] if array.ndim == 1 else array, "float64")
            self.texts["spectra"] = list(HEALPY_ORDER[:len(rows)])
        self._generate("input", 1)

    def add_points(self, points: Any) -> None:
        if is_file(points):
            self.keywords["points"] = points
        elif (names := column_names(points)) is not None:
            self._add_table("points", points, [name for name in names if _holds_numbers(column_of(points, name))])
        else:
            raise ValueError("points: give a dictionary or a data frame, with lon and lat in degrees or "
                             "theta and phi in radians")

    def finish(self, answer: _native.Answer) -> Result:
        """Gives each dataset the axes of the batch, and one for its components if it has several."""
        result = self.result(answer, ("ell", "windows"), 5)
        for name, array in result.datasets.items():
            if name not in ("ell", "windows"):
                planes = (array.shape[1],) if array.shape[1] > 1 or name == "cl" else ()
                result.datasets[name] = array.reshape(self.axes.batch + planes + tuple(array.shape[2:]))
        return result

    def add_keywords(self) -> None:
        """The last step. It takes those options that may be arrays."""
        options = self.keywords
        for name in "mask", "mask2", "beam", "beam2", "bin":
            given = options.get(name)
            if given is None or is_file(given) or np.isscalar(given) or name not in _array_options(self.command):
                continue
            array = adopt(_filled(options.pop(name)), name)[1]
            if name.startswith("beam") and array.ndim not in (1, 2):
                raise ValueError(f"{name}: give a window for each l, or a row of those for each of T, E and B")
            self.add(name, array[None] if name.startswith("beam") and array.ndim == 1 else array,
                     "int64" if name == "bin" else "float64")
        self.set(options)

    def _add_input(self, name: str, array: Any, dtype: str) -> Array:
        refuse_gradient(array, self.command)
        array = self.add(name, array, dtype, "the input")
        if array.ndim == 0 or 0 in array.shape:
            raise ValueError("the input is empty, or a single number")
        return array

    def _add_table(self, name: str, table: Any, names: list[Any]) -> None:
        columns = [self.add(name, column_of(table, one), "float64") for one in names]
        if not columns or any(column.ndim != 1 or column.shape != columns[0].shape for column in columns):
            raise ValueError(f"{name}: needs columns of numbers, all of one length")
        library = self.arrays[name][0]
        self.add(name, library.stack(columns), "float64")
        self.texts[name] = [str(one) for one in names]

    def _set_axes(self, leading: tuple[int, ...], name: str, scalars: bool = False, as_healpy: bool = True) -> None:
        options = self.keywords
        self.axes = leading_axes(leading, _whole(options, "spin"), options.pop("scalars", False) or scalars, as_healpy)
        if self.axes.components == 3:
            self.counts["polarised"] = 1
        self._generate(name, self.axes.entries)

    def _generate(self, name: str, entries: int) -> None:
        self.keywords[name] = generator = f"gen:random:{entries}"
        self.aliases[generator] = "the input"


def _holds_numbers(column: Array) -> bool:
    return not isinstance(column, np.ndarray) or column.dtype.kind in "iuf"


@functools.cache
def _array_options(command: str) -> set[str]:
    return {name for name, *_ in _native.options("sky", command)}
