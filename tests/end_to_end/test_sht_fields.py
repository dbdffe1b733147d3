"""A map's planes are what its names and cards say, its holes stay holes, and its labels survive."""

import shutil

import h5py
import numpy as np
import pytest

from conftest import RANKS
from netcdf_files import EAST, RINGS, write_field, write_netcdf
from sky_files import UNSEEN, error, nest_to_ring, noise, random_alm, save, starter, write_fits

IQU = noise(3, 48)
BEAM = ["--fwhm", "30deg"]


@pytest.fixture
def sht(run, tmp_path):
    return starter(run, tmp_path)


@pytest.fixture
def fits(tmp_path):
    """fits(name, columns, "A B C", CARD=value) writes a map of nside 2."""

    def write(name, columns, names="", **cards):
        titles = {f"TTYPE{i + 1}": title for i, title in enumerate(names.split())}
        return write_fits(tmp_path / name, list(columns), **{"NSIDE": 2, "ORDERING": "RING", **titles, **cards})

    return write


def test_names_and_cards_say_which_planes_are_i_q_and_u(sht, fits, tmp_path):
    i, q, u = IQU
    teb = sht("adjoint", save(tmp_path / "iqu.h5", "map", IQU, spin=2))
    for path in [
            fits("qui.fits", [q, -u, i], "Q U I", POLCCONV="IAU"),
            fits("sets.fits", [i * 0, i, q * 0, u, q], "I_100 I_143 Q_ERR U_143 Q_143"),
            fits("polar.fits", IQU, POLAR=True),
            write_netcdf(tmp_path / "named.nc", s=("s", ["U", "I", "Q"]), sky=("s pixel", [u, i, q]))]:
        assert error(sht("adjoint", path), teb) < 1e-14, path
    assert error(sht("adjoint", "qui.fits", "--spin", 0), teb[:1]) < 1e-14 and sht.last["fields"] == [2]
    assert error(sht("adjoint", fits("uq.fits", [u, q], "U-POLARISATION StokesQ")), teb[1:]) < 1e-14
    timed = write_netcdf(tmp_path / "timed.nc", sky=("stokes time pixel", np.stack([IQU, 2 * IQU], 1)))
    assert error(sht("adjoint", timed, ranks=RANKS[-1]), np.array([teb, 2 * teb])) < 1e-14


def test_frequencies_and_levels_are_scalars(sht, fits, tmp_path):
    scalars = sht("adjoint", save(tmp_path / "batch.h5", "map", IQU[:, None]))
    with h5py.File(tmp_path / "beside.h5", "w") as file:
        file.update({"map": IQU, "freq": [30, 44, 70]})
    for words in [
            [fits("bands.fits", IQU, "F100 F143 F217", POLCCONV="IAU")], [fits("parts.fits", IQU, "CMB DUST SYNC")],
            [write_netcdf(tmp_path / "levels.nc", p=("p", [850, 500, 200]), t=("p cell", IQU))], ["beside.h5"],
            [save(tmp_path / "bare.h5", "map", IQU), "--scalars"]]:
        assert error(sht("adjoint", *words), scalars) < 1e-14 and sht.last["spin"] == 0, words
    assert error(sht("adjoint", "bare.h5", "--scalars", "--fields", "2,0", ranks=2), scalars[[2, 0]]) < 1e-14


def test_three_planes_that_say_nothing_are_refused(run, fits, tmp_path):
    alm = save(tmp_path / "alm.h5", "alm", [random_alm(3, 3)] * 3, lmax=3)
    for command, path in [("spectrum", save(tmp_path / "bare.h5", "map", IQU, nside=2)), ("synthesis", alm),
                          ("analysis", fits("bare.fits", IQU, "COLUMN_1 COLUMN_2 COLUMN_3"))]:
        message = run("sht", command, path, code=2)["message"]
        assert "--fields 0,1,2" in message and "--scalars" in message
    assert run("sht", "analysis", "bare.fits", "--fields", "0,1,2")["components"] == 3


def test_smooth_leaves_holes_where_they_are(sht, run, fits, tmp_path):
    healpy = pytest.importorskip("healpy")
    holes, masked = noise(3, 48, seed=1) > 0.7, np.arange(48) > 40
    zeros = save(tmp_path / "zeros.h5", "map", np.where(holes | masked, 0, IQU), spin=2)
    expected = np.where(holes | masked, UNSEEN, sht("smooth", zeros, *BEAM))
    path = fits("holes.fits", np.where(holes, UNSEEN, IQU)[:, nest_to_ring(2)], "I Q U", ORDERING="NESTED")
    done = run("sht", "smooth", path, *BEAM, "--mask", fits("mask.fits", [1.0 * ~masked]), "--verify", "-o", "out.fits",
               ranks=RANKS[-1])
    np.testing.assert_allclose(healpy.read_map(tmp_path / "out.fits", None), expected, rtol=0, atol=1e-14)
    assert done["verified"]

    maps = np.where(noise(5, 9, 12, seed=1) > 0.8, -999, noise(5, 9, 12))
    path = write_netcdf(tmp_path / "t.nc", lat=("lat", RINGS["cc"][::-1]), lon=("lon", EAST - 180),
                        t=("time lat lon", maps, {"_FillValue": -999.0}))
    assert (np.isnan(sht("smooth", path, *BEAM, "--chunk", 2, "--repeat", 2, ranks=2)[:, 0]) == (maps == -999)).all()


def test_cards_units_and_names_survive(sht, run, fits, tmp_path):
    headers = pytest.importorskip("astropy.io.fits")
    kept = {"COORDSYS": "G", "TUNIT1": "K_CMB", "TUNIT2": "uK", "TUNIT3": "uK", "TELESCOP": "Planck", "FREQ": 143,
            "EXTNAME": "FREQ-MAP", **{f"NOTE{k}": k for k in range(40)}}
    names = ["I_STOKES", "Q_Stokes", "U_STOKES"]
    path = fits("sky.fits", IQU, " ".join(names), **kept, TDMAX1=1)
    headers.setval(path, "ORIGIN", value="ESA")
    run("sht", "smooth", path, *BEAM, "-o", "out.fits", ranks=RANKS[-1])
    with headers.open(tmp_path / "out.fits") as file:
        file.verify("exception")
        assert {key: file[1].header[key] for key in kept} == kept and file[1].columns.names == names
        assert file[0].header["ORIGIN"] == "ESA" and "TDMAX1" not in file[1].header
    sht("analysis", path)
    run("sht", "synthesis", shutil.move(tmp_path / "out.h5", tmp_path / "alm.h5"), "-o", "again.fits")
    header = headers.getheader(tmp_path / "again.fits", 1)
    assert [header[key] for key in ["COORDSYS", "TUNIT1", "TUNIT3", "TTYPE2"]] == ["G", "K_CMB", "uK", "Q_Stokes"]


def test_scalars_go_from_columns_to_columns(sht, run, fits, tmp_path):
    headers = pytest.importorskip("astropy.io.fits")
    path = fits("bands.fits", IQU, "F100 F143 F217", TUNIT3="MJy/sr")
    expected = sht("smooth", path, *BEAM)[:, 0]
    run("sht", "smooth", path, *BEAM, "--chunk", 1, "--time-limit", 0, "-o", "out.fits", ranks=RANKS[-1])
    table = headers.getdata(tmp_path / "out.fits")
    assert table.names == ["F100", "F143", "F217"] and table.columns["F217"].unit == "MJy/sr"
    assert error(np.array([table[name] for name in table.names]), expected) < 1e-14


def test_maps_in_different_frames_are_not_combined(run, fits):
    for name, frame in [("g", "G"), ("galactic", "GALACTIC"), ("c", "C"), ("unknown", "unknown")]:
        fits(f"{name}.fits", IQU[:1], COORDSYS=frame)
    assert run("sht", "spectrum", "g.fits", "galactic.fits", "--mask", "unknown.fits")["coordsys"] == "G"
    for words in ["g.fits --mask c.fits", "g.fits c.fits", "unknown.fits g.fits --mask c.fits"]:
        assert "c.fits: its COORDSYS is" in run("sht", "spectrum", *words.split(), code=2)["message"]


@pytest.mark.parametrize("hole, attributes", [
    (-999, {"_FillValue": np.int16(-999)}), (999, {"valid_range": np.array([-200, 200], "i2")}),
    (-999, {"valid_min": -60.0, "scale_factor": 0.5}), (-32767, {})], ids=["fill", "range", "unpacked", "default"])
def test_a_wind_with_holes_needs_a_value_for_them(sht, run, tmp_path, hole, attributes):
    u, scale = (100 * noise(9, 12)).astype("i2"), attributes.get("scale_factor", 1)
    u[2, 3] = 4
    whole = write_field(tmp_path / "whole.nc", RINGS["cc"][::-1], EAST - 180, u * scale)
    u[2, 3] = hole
    path = write_field(tmp_path / "hole.nc", RINGS["cc"][::-1], EAST - 180, u, **attributes)
    message = run("sht", "wind", whole, path, ranks=2, code=2)["message"]
    assert "row 2, column 3" in message and "--fill" in message
    assert error(sht("wind", whole, whole), sht("wind", whole, path, "--fill", 4 * scale)) < 1e-14
    assert sht.last["unseen_pixels"] == 1


def test_unsigned_integers_are_read_without_a_sign(sht, tmp_path):
    counts = np.linspace(0, 255, 48).astype("u1")
    path = write_netcdf(tmp_path / "bytes.nc", t=("cell", counts.view("i1"), {
        "_Unsigned": "true", "_FillValue": np.int8(-1), "valid_min": np.int8(1), "scale_factor": 0.5}))
    expected = sht("adjoint", save(tmp_path / "plain.h5", "map", counts % 255 / 2))
    assert error(sht("adjoint", path), expected) < 1e-14 and sht.last["unseen_pixels"] == 2


@pytest.mark.parametrize("grid, lmax", [("healpix:2", 5), ("gl:8x9", 4)])
def test_synthesis_on_too_coarse_a_grid_says_so(sht, tmp_path, grid, lmax):
    path = save(tmp_path / "alm.h5", "alm", random_alm(lmax + 1, lmax + 1), lmax=lmax + 1)
    sht("synthesis", path, "--grid", grid)
    assert "too coarse" in sht.last["notes"][0]
    sht("synthesis", path, "--grid", grid, "--lmax", lmax)
    assert sht.last["notes"] == []
