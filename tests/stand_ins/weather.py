"""Winds and temperatures in the NetCDF layouts of NCEP and NCAR, summed from known coefficients."""

import netCDF4
import numpy as np
import scipy.io
from harmonics import Transform, colatitudes

RADIUS = 6.37122e6


def random_flow(random, lmax, latitudes, longitudes):
    """A wind, with its vorticity, divergence, stream function and velocity potential."""
    grid = np.radians(90 - latitudes), np.radians(longitudes)
    vector, scalar = Transform.on_rectangle(lmax, lmax, 1, *grid), Transform.on_rectangle(lmax, lmax, 0, *grid)
    alm = vector.draw(random)
    south, east = vector.synthesis(alm)
    wavenumber = np.sqrt(np.maximum(scalar.degrees * (scalar.degrees + 1), 1)) / RADIUS
    coefficients = {"div": -wavenumber * alm[:1], "vrt": -wavenumber * alm[1:], "chi": alm[:1] / wavenumber,
                    "psi": alm[1:] / wavenumber}
    fields = {"uwnd": east, "vwnd": -south, **{name: scalar.synthesis(a) for name, a in coefficients.items()}}
    return {name: values.reshape(len(latitudes), -1) for name, values in fields.items()}


def write_variables(file, latitudes, longitudes, **fields):
    """Each field is (time, latitude, longitude)."""
    times = np.arange(float(len(next(iter(fields.values())))))
    for name, values, units in [("time", times, "days since 2000-01-01"), ("lat", latitudes, "degrees_north"),
                                ("lon", longitudes, "degrees_east")]:
        file.createDimension(name, len(values))
        variable = file.createVariable(name, "f", (name,))
        variable[:], variable.units = values, units
    for name, values in fields.items():
        file.createVariable(name, values.dtype.char, ("time", "lat", "lon"))[:] = values


def write(folder):
    random = np.random.default_rng(5)
    grid = np.linspace(90, -90, 73), np.arange(0, 360, 2.5)
    (folder / "windspharm_regular").mkdir()
    for name, values in random_flow(random, 40, *grid).items():
        np.save(folder / f"windspharm_regular/{name}.ref.npy", values[None, None] if name.endswith("wnd") else values)
    for name in "uwnd", "vwnd":
        with netCDF4.Dataset(folder / f"{name}_mean.nc", "w") as file:
            write_variables(file, *grid, **{name: random.normal(size=(12, 73, 144)).astype("f4")})

    latitudes, longitudes = np.linspace(-90, 90, 181), np.arange(360.0)
    transform = Transform.on_rectangle(8, 8, 0, np.radians(90 - latitudes), np.radians(longitudes))
    alm = transform.draw(random)
    with scipy.io.netcdf_file(folder / "T2m_1x1.nc", "w") as file:
        write_variables(file, latitudes, longitudes, T2m=transform.synthesis(alm).reshape(1, 181, 360))

    latitudes, longitudes = np.degrees(colatitudes("gl", 64)) - 90, np.arange(-180, 180, 360 / 128)
    flow = random_flow(random, 12, latitudes, longitudes)
    with scipy.io.netcdf_file(folder / "uv300.nc", "w") as file:
        write_variables(file, latitudes, longitudes, U=np.array([flow["uwnd"]] * 2), V=np.array([flow["vwnd"]] * 2))
    row, column = np.unravel_index(flow["vrt"].argmax(), flow["vrt"].shape)
    return {"temperature": [alm[0, 0].real, alm[0, 1].real, alm[0, 9].real, alm[0, 9].imag],
            "vortex": [flow["vrt"].max(), latitudes[row], longitudes[column]]}
