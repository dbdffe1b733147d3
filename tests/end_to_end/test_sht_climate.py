"""A meteorologist's jobs: NetCDF in and out, other grids, and the operators on winds and scalars."""

import h5py
import numpy as np
import pytest
from conftest import RANKS, USES_STAND_INS

from netcdf_files import EAST, LMAX, RINGS, field_at, write_field, write_netcdf
from sky_files import error, load, random_alm, save, starter

netCDF4 = pytest.importorskip("netCDF4")
MANY = max(RANKS)
SOUTH_FIRST, WEST = RINGS["cc"][::-1], EAST - 165
RADIUS = 6.37122e6


@pytest.fixture
def sht(run, tmp_path):
    return starter(run, tmp_path)


def variables(path, *names):
    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        return [file[name][...] for name in names]


def write_series(path, kind):
    """Packed temperatures at three times and two levels, south first and from 165 W."""
    fields = np.array([field_at(SOUTH_FIRST, WEST, seed) for seed in range(6)]).reshape(3, 2, 9, 12)
    packed = np.round(fields * 1e8).astype("i4")
    write_netcdf(path, kind, time=("time", np.array([0, 31, 59], "i4"), {"units": "days since 2001-01-01",
                                                                         "calendar": "noleap"}),
                 Level=("Level", [850.0, 500], {"units": "hPa"}), Lat=("Lat", SOUTH_FIRST.astype("f4")),
                 lon=("lon", WEST), Temp=("time Level Lat lon", packed, {
                     "scale_factor": 1e-8, "add_offset": 280.0, "units": "K", "long_name": "air <temperature>"}))
    return fields + 280


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4_CLASSIC"])
def test_netcdf_of_every_kind_comes_back_with_its_axes_and_units(run, tmp_path, kind):
    fields = write_series(tmp_path / "in.nc", kind)
    assert run("sht", "truncate", "in.nc", "--lmax", LMAX, "--chunk", 4, "-o", "out.nc", "--verify",
               ranks=MANY)["verified"]
    with netCDF4.Dataset(tmp_path / "in.nc") as given, netCDF4.Dataset(tmp_path / "out.nc", "a") as file:
        assert file["Temp"].dimensions == given["Temp"].dimensions and set(file.variables) == set(given.variables)
        assert all((file[name][:] == given[name][:]).all() for name in file["Temp"].dimensions)
        assert (file["Temp"].units, file["Temp"].long_name) == ("K", "air <temperature>")
        assert (file["time"].units, file["time"].calendar) == ("days since 2001-01-01", "noleap")
        assert np.abs(file["Temp"][:] - fields).max() < 2e-8  # They were packed to 1e-8.
        file.history = "the library can change it"
    (tmp_path / "in.nc").write_bytes((tmp_path / "in.nc").read_bytes()[:-8])
    assert ("cut short" if "3" in kind else "truncated") in run("sht", "analysis", "in.nc", code=2)["message"]


@pytest.mark.parametrize("kind", ["NETCDF3_64BIT_DATA", "NETCDF4"])
def test_coordinates_that_are_no_axis_come_back_too(run, tmp_path, kind):
    """A forecast as cfgrib saves it, with times that a double cannot hold."""
    starts = np.array([1577836800000000123, 1577923200000000123])
    wanted = {"start": ("start", starts, {"units": "nanoseconds since 1970-01-01"}),
              "step": ("step", [0.0, 6, 12], {"units": "hours"}), "height": ("", 10.0, {"units": "m"}),
              "valid": ("start step", [[0.0, 6, 12], [24, 30, 36]], {"units": "hours since 2020-01-01"})}
    fields = np.array([field_at(SOUTH_FIRST, WEST, seed) for seed in range(6)]).reshape(2, 3, 9, 12)
    wind = ("start step lat lon", fields, {"coordinates": "height valid absent"})
    write_netcdf(tmp_path / "in.nc", kind, **wanted, lat=("lat", SOUTH_FIRST), lon=("lon", WEST), u=wind, v=wind)
    for words, name, more in [("resample in.nc:/u --grid octahedral:4", "u", " latitude longitude"),
                              ("spectrum in.nc:/u", "TT", ""), ("wind in.nc in.nc", "vorticity", "")]:
        run("sht", *words.split(), "-o", f"{name}.nc", ranks=MANY)
        with netCDF4.Dataset(tmp_path / f"{name}.nc") as file:
            assert file[name].coordinates == "height valid" + more
            for key, (dimensions, values, attributes) in wanted.items():
                assert (file[key].dimensions, file[key].units) == (tuple(dimensions.split()), attributes["units"])
                assert file[key][...].tolist() == np.asarray(values).tolist()
    write_netcdf(tmp_path / "high.nc", kind, **{**wanted, "height": ("", 100.0, {"units": "m"})},
                 lat=("lat", SOUTH_FIRST), lon=("lon", WEST), v=wind)
    assert "has height from 100" in run("sht", "wind", "in.nc", "high.nc", code=2, ranks=MANY)["message"]


def test_hdf5_results_have_named_dimensions_and_a_checkpoint_resumes_into_netcdf(run, tmp_path):
    fields = write_series(tmp_path / "in.nc", "NETCDF3_CLASSIC")
    words = ["sht", "truncate", "in.nc", "--lmax", LMAX]
    run(*words, "-o", "out.h5")
    with netCDF4.Dataset(tmp_path / "out.h5") as file:
        assert file["map"].dimensions == ("batch", "component", "latitude", "longitude")
    words += ["-o", "out.nc", "--chunk", 1, "--checkpoint", "state.ck"]
    assert 0 < run(*words, "--time-limit", 1e-9, code=75)["done"] < 6
    run(*words, "--resume", ranks=MANY)
    assert np.abs(variables(tmp_path / "out.nc", "Temp")[0] - fields).max() < 2e-8


def test_classic_files_have_holes_and_labels_as_others_do(run, sht, tmp_path):
    values = np.array([field_at(RINGS["gl"], EAST, seed) for seed in range(3)], "f4")
    values[2, 1, 1] = netCDF4.default_fillvals["f4"]
    write_netcdf(tmp_path / "in.nc", "NETCDF3_CLASSIC", lat=("lat", RINGS["gl"]), lon=("lon", EAST),
                 band=("band letter", np.array([[b"Q"], [b"U"], [b"I"]])), sky=("band lat lon", values))
    result = run("sht", "smooth", "in.nc", "--fwhm", "0deg", "-o", "out.nc")
    assert (result["fields"], result["unseen_pixels"]) == ([2, 0, 1], 1)
    assert np.argwhere(np.isnan(variables(tmp_path / "out.nc", "sky")[0])).tolist() == [[0, 1, 1]]


def test_real_classic_files_give_duccs_values(run, sht, data, tmp_path):
    if USES_STAND_INS:
        pytest.skip("these files have no stand-ins")
    run("sht", "wind", data / "sht/geo/uv300.nc", data / "sht/geo/uv300.nc", "--lmax", 63, "-o", "flow.nc", ranks=MANY)
    vorticity, lat, lon = variables(tmp_path / "flow.nc", "vorticity", "lat", "lon")
    row, column = np.unravel_index(vorticity[0].argmax(), vorticity[0].shape)
    assert vorticity[0].max() == pytest.approx(4.4609137e-5, rel=1e-7)
    assert (lat[row], lon[column]) == pytest.approx((32.09, 73.125), abs=0.005)
    alm = sht("analysis", data / "sht/geo/T2m_1x1.nc", "--lmax", 179).ravel()
    assert alm[[0, 1, 180]] == pytest.approx([1011.86362, -19.954063, 1.1280170 - 2.0312096j], rel=1e-7)


def test_resampling_cuts_before_it_synthesises(sht, ranks, tmp_path):
    write_field(tmp_path / "in.nc", SOUTH_FIRST, WEST)
    expected = sht("synthesis", save(tmp_path / "alm.h5", "alm", random_alm(LMAX, LMAX), lmax=LMAX), "--grid",
                   "gl:4x5", "--lmax", 3, "--mmax", 2)
    assert error(sht("resample", "in.nc", "--grid", "gl:4x5", "--verify", ranks=ranks), expected) < 1e-13
    assert [sht.last[key] for key in ("input_lmax", "lmax", "mmax", "verified")] == [7, 3, 2, True]


def test_a_field_survives_a_tour_of_the_grids(run, tmp_path):
    write_field(tmp_path / "0.nc", SOUTH_FIRST, WEST)
    (tmp_path / "rings.txt").write_text("points\n15\n15\n18\n20\n20\n18\n15\n15\n")
    steps = ["--grid octahedral:8", "--grid healpix:4 --ordering nested", "--grid reduced:rings.txt --iterations 30",
             "--grid f1:8x12"]
    for step, words in enumerate(steps):
        assert run("sht", "resample", f"{step}.nc", *words.split(), "-o", f"{step + 1}.nc", "--verify",
                   ranks=MANY)["verified"]
    values, lat, lon = variables(tmp_path / "1.nc", "t", "latitude", "longitude")
    assert error(values, np.diag(field_at(lat, lon))) < 1e-13 and len(values) == 544
    values, lat, lon = variables(tmp_path / "4.nc", "t", "latitude", "longitude")
    assert error(values, field_at(RINGS["f1"], EAST)) < 1e-12 and error(lat, RINGS["f1"]) < 1e-14


@pytest.mark.parametrize("sizes, labelled", [([20, 24, 28, 32], False), ([15, 18, 18, 25], True)])
def test_reduced_grids_are_read_as_cfgrib_writes_them(sht, tmp_path, sizes, labelled):
    sizes = sizes + sizes[::-1]
    lat, lon = np.repeat(RINGS["gl"], sizes), np.concatenate([np.arange(n) * 360 / n for n in sizes])
    attributes = {"GRIB_gridType": "reduced_gg", "GRIB_pl": sizes} if labelled else {}
    write_netcdf(tmp_path / "in.nc", latitude=("values", lat), longitude=("values", lon),
                 t=("values", np.diag(field_at(lat, lon)) + 7, {"coordinates": "latitude longitude", **attributes}))
    alm = sht("analysis", "in.nc", "--lmax", LMAX, "--remove-monopole", ranks=MANY)[0]
    assert error(alm[1:], random_alm(LMAX, LMAX)[1:]) < 1e-13 and abs(alm[0]) < 1e-13


def test_a_rotation_about_the_pole_shifts_the_longitudes(run, tmp_path):
    write_field(tmp_path / "in.nc", SOUTH_FIRST, WEST)
    run("sht", "rotate", "in.nc", "--euler", "10,180,0", "-o", "out.nc", ranks=MANY)
    assert error(variables(tmp_path / "out.nc", "t")[0], field_at(-SOUTH_FIRST, 170 - WEST)) < 1e-13


def test_derivatives_of_a_scalar_are_those_of_calculus(run, ranks, tmp_path):
    lat, lon = np.radians(SOUTH_FIRST)[:, None], np.radians(WEST)
    field = np.cos(lat)**2 * np.sin(lat) * np.cos(2 * lon)  # Of degree 3.
    write_field(tmp_path / "in.nc", SOUTH_FIRST, WEST, field + 5, units="K")
    assert run("sht", "gradient", "in.nc", "--radius", 2, "-o", "slope.nc", "--verify", ranks=ranks)["verified"]
    east, north = variables(tmp_path / "slope.nc", "eastward", "northward")
    assert error(east, -np.cos(lat) * np.sin(lat) * np.sin(2 * lon)) < 1e-13
    assert error(north, np.cos(lat) * (1 - 3 * np.sin(lat)**2) * np.cos(2 * lon) / 2) < 1e-13
    run("sht", "laplacian", "in.nc", "-o", "curved.nc", ranks=ranks)
    with netCDF4.Dataset(tmp_path / "curved.nc") as file:
        assert error(file["laplacian"][:], -12 * field / RADIUS**2) < 1e-12 and file["laplacian"].units == "K m-2"
    run("sht", "laplacian", "curved.nc", "--inverse", "-o", "back.h5")
    assert error(load(tmp_path / "back.h5", "map")[0], field) < 1e-12


def test_a_wind_splits_into_its_parts_and_comes_back(run, ranks, tmp_path):
    lat, lon = np.radians(SOUTH_FIRST)[:, None], np.radians(WEST)
    ones = np.array([1.0, -2, 3])[:, None, None] * np.ones((9, 12))
    # Rotation about the axis at degree 1, and the gradient of cos^2(lat) cos(2 lon) at degree 2.
    parts = [30 * np.cos(lat) * ones, 0 * ones, -2 * np.cos(lat) * np.sin(2 * lon) * ones,
             -np.sin(2 * lat) * np.cos(2 * lon) * ones]
    wind = {name: ("time lat lon", parts[i] + parts[i + 2], {"units": "m/s"}) for i, name in enumerate("uv")}
    write_netcdf(tmp_path / "in.nc", "NETCDF3_CLASSIC", lat=("lat", SOUTH_FIRST), lon=("lon", WEST), **wind)
    assert run("sht", "wind", "in.nc", "in.nc", "--parts", "--energy", "--chunk", 2, "-o", "flow.nc",
               "--plot", "flow.png", "--verify", ranks=ranks)["verified"]
    *found, energy = variables(tmp_path / "flow.nc", "u_rotational", "v_rotational", "u_divergent", "v_divergent",
                               "kinetic_energy")
    assert error(np.array(found), np.array(parts)) < 1e-13
    assert error(energy, np.outer([1, 4, 9], [0, 300, 0.8, 0, 0, 0, 0, 0])) < 1e-13
    assert run("sht", "wind", "flow.nc", "flow.nc", "--inverse", "-o", "back.nc", "--verify", ranks=ranks)["verified"]
    with netCDF4.Dataset(tmp_path / "back.nc") as file:
        assert all(error(file[name][:], wind[name][1]) < 1e-13 and file[name].units == "m s-1" for name in "uv")


def test_a_wind_on_a_reduced_grid_has_its_vorticity(sht, tmp_path):
    lat = np.radians(np.repeat(RINGS["gl"], [20, 24, 28, 32, 32, 28, 24, 20]))
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file.update(u=np.cos(lat), v=0 * lat)
    assert error(sht("wind", "in.h5:/u", "in.h5:/v", "--grid", "octahedral:4", "--radius", 1), 2 * np.sin(lat)) < 1e-13


@pytest.mark.parametrize("words, message, many", [
    ("gradient holed.nc", "1 pixels without data", True),
    ("gradient gen:random --lmax 4 --spin 2", "of scalars", False),
    ("resample in.nc", "give the new grid", False),
    ("truncate in.nc --lmax 20", "only up to 7", False),
    ("analysis in.nc --grid octahedral:4", "has 208 points", True),
    ("analysis in.nc -o alm.nc", "writes no .nc file", False),
    ("synthesis gen:random --grid reduced:lopsided.txt", "sizes of the northern ones", True),
    ("analysis junk.nc", "NetCDF", True)])
def test_bad_input_is_refused(run, tmp_path, words, message, many):
    write_field(tmp_path / "in.nc", SOUTH_FIRST, WEST)
    write_field(tmp_path / "holed.nc", SOUTH_FIRST, WEST, np.where(np.arange(108).reshape(9, 12) == 50, np.nan, 1))
    (tmp_path / "lopsided.txt").write_text("8 12 12 9\n")
    (tmp_path / "junk.nc").write_bytes(b"CDF\x01" + bytes(range(60)))
    assert message in run("sht", *words.split(), code=2, ranks=MANY if many else 1)["message"]
