"""What the tests of maps' metadata share: NetCDF-4 files, and fields that are known at every point."""

import numpy as np
import pytest
from scipy.special import lpmv

from sky_files import random_alm

LMAX = 5
RINGS = {"cc": np.linspace(90, -90, 9), "f1": np.arange(78.75, -90, -22.5),
         "gl": np.degrees(np.arcsin(np.polynomial.legendre.leggauss(8)[0]))[::-1]}
EAST = np.arange(0, 360, 30.0)


def write_netcdf(path, **variables):
    """Each variable is (dimensions, values), or that and its attributes. The values are stored as they are."""
    netcdf = pytest.importorskip("netCDF4")
    with netcdf.Dataset(path, "w") as file:
        for name, (dimensions, values, *more) in variables.items():
            values, attributes = np.asarray(values), dict(*more)
            for dimension, extent in zip(dimensions.split(), values.shape):
                if dimension not in file.dimensions:
                    file.createDimension(dimension, extent)
            is_text = values.dtype.kind == "U"
            variable = file.createVariable(name, str if is_text else values.dtype, dimensions.split(),
                                           fill_value=attributes.pop("_FillValue", None))
            variable.set_auto_maskandscale(False)
            variable[...] = values.astype(object) if is_text else values
            variable.setncatts(attributes)
    return path


def field_at(latitudes, longitudes, seed=0):
    """The scalar of random_alm(LMAX, LMAX, seed), by a plain sum of SciPy's Legendre functions."""
    x, phi = np.sin(np.radians(latitudes))[:, None], np.radians(longitudes)
    modes = [(ell, m) for m in range(LMAX + 1) for ell in range(m, LMAX + 1)]
    field = 0
    for (ell, m), a in zip(modes, random_alm(LMAX, LMAX, seed)):
        norm = np.sqrt((2 * ell + 1) / (4 * np.pi) / np.prod(np.arange(ell - m + 1.0, ell + m + 1)))
        field = field + (2 if m else 1) * norm * lpmv(m, ell, x) * (a * np.exp(1j * m * phi)).real
    return field


def write_field(path, latitudes, longitudes, values=None, **attributes):
    values = field_at(latitudes, longitudes) if values is None else values
    return write_netcdf(path, lat=("lat", latitudes), lon=("lon", longitudes), t=("lat lon", values, attributes))
