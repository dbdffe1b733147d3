"""The commands of quadriga-sht, on arrays that are shaped as healpy's.

A HEALPix map has the shape (12 nside^2,), and coefficients have healpy's order. Three of either are I, Q and U, or T, E
and B, unless `scalars=True` is given. With `spin=`, two are the components of one field. Any further axes in front are
a batch. A map on a regular grid, which `grid=` names, ends in the axes (ntheta, nphi), from the north and from
longitude 0.

Every function plans its transforms anew; a Plan keeps them. Beside the program's options, they all take these:

full_output: Return a Result, with the program's datasets and summary, in place of the array.
nside: The same as grid=f"healpix:{nside}".
comm: An mpi4py communicator, whose ranks share the work. Each gives and gets the whole of every array.
like: An array of the kind and on the device that results are to be. By default they are as the input is.

`mask`, `mask2`, `beam`, `beam2` and `bin` may be arrays as well as files.
"""

from collections.abc import Callable
from typing import Any

from . import _native
from ._arrays import Array, is_complex
from ._call import with_options
from ._plan import Plan, needs_gradient
from ._result import Result
from ._sky import HEALPY_ORDER, UNSEEN, SkyCall

__all__ = ["UNSEEN", "Plan", "adjoint", "analysis", "evaluate", "gradient", "laplacian", "resample", "rotate",
           "simulate", "smooth", "spectrum", "synthesis", "truncate", "wind"]


def _result(command: str, options: dict[str, Any], add: Callable[[SkyCall], None]) -> tuple[Result, _native.Answer]:
    call = SkyCall(command, options)

    def fill() -> None:
        call.take_nside()
        add(call)
        call.add_keywords()

    answer = call.run(_native.Task("sky"), command, fill)
    return call.finish(answer), answer


def _array(command: str, options: dict[str, Any], add: Callable[[SkyCall], None]) -> Any:
    full_output = options.pop("full_output", False)
    result = _result(command, options, add)[0]
    return result if full_output else next(iter(result.datasets.values()))


def _plan_like(command: str, options: dict[str, Any], add: Callable[[SkyCall], None]) -> Plan:
    """One that does what the command would."""
    call = SkyCall(command, options)
    call.take_nside()
    add(call)
    del options["input"]
    return Plan(polarised=call.axes.components == 3, comm=call.comm, **options)


@with_options("sky", "synthesis")
def synthesis(alm: Array, **options: Any) -> Any:
    """Maps from coefficients, as healpy.alm2map. By default the grid is Gauss's. It is differentiable in PyTorch."""
    if needs_gradient(alm):
        return _plan_like("synthesis", options, lambda call: call.add_coefficients(alm.detach())).synthesis(alm)
    return _array("synthesis", options, lambda call: call.add_coefficients(alm))


@with_options("sky", "adjoint")
def adjoint(maps: Array, **options: Any) -> Any:
    """The adjoint of synthesis: a sum over the pixels with no weights. It is differentiable in PyTorch."""
    if needs_gradient(maps):
        return _plan_like("adjoint", options, lambda call: call.add_maps(maps.detach())).adjoint(maps)
    return _array("adjoint", options, lambda call: call.add_maps(maps))


@with_options("sky", "analysis")
def analysis(maps: Array, **options: Any) -> Any:
    """Coefficients from maps, as healpy.map2alm."""
    return _array("analysis", options, lambda call: call.add_maps(maps))


@with_options("sky", "spectrum")
def spectrum(maps: Array, map2: Array | None = None, *, full_output: bool = False, **options: Any) -> Any:
    """Power spectra, or those between two maps, as healpy.anafast: TT, or the rows TT, EE, BB, TE, EB and TB.

    In the full output, `cl` is a dictionary of all spectra by name, `ell` has their degrees, and bandpowers have
    `windows`, with the axes (spectrum, bin, the sky's spectrum, l) in the order of `cl`.
    """

    def add(call: SkyCall) -> None:
        call.add_maps(maps, map2)
        if full_output:
            call.counts["windows"] = 1

    result, answer = _result("spectrum", options, add)
    names, spectra = answer.texts()["spectra"], result.datasets["cl"]
    if full_output:
        result.datasets["cl"] = {name: spectra[..., row, :] for row, name in enumerate(names)}
        return result
    return spectra[..., [names.index(name) for name in HEALPY_ORDER if name in names] if len(names) > 1 else 0, :]


@with_options("sky", "smooth")
def smooth(maps: Array, **options: Any) -> Any:
    """Maps convolved with a beam, as healpy.smoothing. A width has its unit, as in fwhm="30arcmin"."""
    return _array("smooth", options, lambda call: call.add_maps(maps))


@with_options("sky", "simulate")
def simulate(spectra: Any, **options: Any) -> Any:
    """Gaussian skies, as healpy.synfast.

    spectra: C_l from l = 0: TT; the rows TT, EE, BB and TE, and then perhaps EB and TB; a dictionary of those; or
        a file.
    """
    return _array("simulate", options, lambda call: call.add_spectra(spectra))


@with_options("sky", "rotate")
def rotate(field: Array, **options: Any) -> Any:
    """Maps in another frame, or coefficients if the array is complex. It needs `from_` and `to`, or `euler`."""

    def add(call: SkyCall) -> None:
        call.add_coefficients(field) if is_complex(field) else call.add_maps(field)

    return _array("rotate", options, add)


@with_options("sky", "resample")
def resample(maps: Array, **options: Any) -> Any:
    """Maps on the grid `grid`. Their own is HEALPix, or else `input_grid`."""
    return _array("resample", options, lambda call: call.add_maps(maps))


@with_options("sky", "truncate")
def truncate(maps: Array, **options: Any) -> Any:
    """Maps without their degrees above `lmax`."""
    return _array("truncate", options, lambda call: call.add_maps(maps))


@with_options("sky", "evaluate", but="points")
def evaluate(alm: Array, points: Any, **options: Any) -> Any:
    """The values at any points. With adjoint=True, it takes such values and gives coefficients.

    points: A dictionary or data frame with `lon` and `lat` in degrees, or `theta` and `phi` in radians; or a file.
    """

    def add(call: SkyCall) -> None:
        call.add_values(alm) if options.get("adjoint") else call.add_coefficients(alm)
        call.add_points(points)

    return _array("evaluate", options, add)


@with_options("sky", "laplacian", but="spin")
def laplacian(maps: Array, **options: Any) -> Any:
    """The Laplacian of scalar maps, or its inverse."""
    return _array("laplacian", options, lambda call: call.add_maps(maps, scalars=True))


@with_options("sky", "gradient", but="spin")
def gradient(maps: Array, **options: Any) -> Result:
    """The derivatives of scalar maps. The result has `eastward` and `northward`."""
    options.pop("full_output", None)
    return _result("gradient", options, lambda call: call.add_maps(maps, scalars=True))[0]


@with_options("sky", "wind")
def wind(u: Array, v: Array, **options: Any) -> Result:
    """The `vorticity`, `divergence`, `streamfunction` and `potential` of an eastward and a northward wind.

    It needs `grid`. With inverse=True, it takes the vorticity and the divergence, and the result has `u` and `v`.
    """
    options.pop("full_output", None)
    return _result("wind", options, lambda call: call.add_maps(u, v, ("u", "v"), scalars=True))[0]
