"""quadriga-sht as a user runs it: reference results, files as they come, and refusals."""

import os
import pathlib
import shutil

import h5py
import numpy as np
import pytest

INPUTS = pathlib.Path(__file__).resolve().parents[2] / "inputs"
WMAP = "wmap_band_iqumap_r9_7yr_W_v4_udgraded32"
MASK = "wmap_temperature_analysis_mask_r9_7yr_v4_udgraded32.fits"
UNSEEN = -1.6375e30
GOLDEN = ["gl_32x64_l31_s0", "gl_33x25_l32_m12_s0", "healpix_n16_l32_s0", "healpix_n16_l32_m10_s0",
          "healpix_n12_l47_s0"]


def error(found, expected):
    assert found.shape == expected.shape
    return np.abs(found - expected).max() / np.abs(expected).max()


def load(path, name):
    with h5py.File(path) as file:
        return file[name][()]


def save(path, name, values, **attributes):
    with h5py.File(path, "w") as file:
        file[name] = values
        file.attrs.update(attributes)
    return path


def noise(*shape, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, shape)


def random_alm(lmax, mmax, seed=0):
    parts = noise(2, (mmax + 1) * (2 * lmax + 2 - mmax) // 2, seed=seed)
    parts[1, :lmax + 1] = 0
    return parts[0] + 1j * parts[1]


def nest_to_ring(nside):
    """By the hierarchy alone: a pixel's centre is the middle of its four children's, in HEALPix's flat projection."""
    face = np.arange(12)
    x, y = 2.0 * (face % 4) + (face // 4 != 1), 1.0 - face // 4
    for level in range(1, nside.bit_length()):
        x = (x[:, None] + np.array([0, 1, -1, 0]) / 2**level).ravel()
        y = (y[:, None] + np.array([-1, 0, 0, 1]) / 2**level).ravel()
    return np.argsort(np.lexsort((x % 8, -y)))


def write_fits(path, columns, **cards):
    """A binary table with one value of each column in a row, written without a FITS library."""
    def header(items):
        def shown(value):
            return f"'{value:<8}'" if isinstance(value, str) else f"{'T' if value is True else value:>20}".upper()
        text = "".join(f"{key:<8}= {shown(value)}".ljust(80) for key, value in items.items()) + "END"
        return text.ljust(-(-len(text) // 2880) * 2880).encode()

    table = np.rec.fromarrays([values.astype(values.dtype.newbyteorder(">")) for values in columns])
    forms = {f"TFORM{i + 1}": {"f4": "E", "f8": "D", "i4": "J", "i8": "K"}[values.dtype.str[1:]]
             for i, values in enumerate(columns)}
    path.write_bytes(
        header({"SIMPLE": True, "BITPIX": 8, "NAXIS": 0, "EXTEND": True})
        + header({"XTENSION": "BINTABLE", "BITPIX": 8, "NAXIS": 2, "NAXIS1": table.itemsize, "NAXIS2": len(table),
                  "PCOUNT": 0, "GCOUNT": 1, "TFIELDS": len(columns), **forms, **cards})
        + table.tobytes() + bytes(-table.nbytes % 2880))
    return path


def fits_data(path):
    """The bytes after the second header."""
    raw, end = path.read_bytes(), 0
    for _ in range(2):
        end = next(at for at in range(end, len(raw), 80) if raw[at:at + 8] == b"END     ") // 2880 * 2880 + 2880
    return raw[end:]


@pytest.fixture
def sht(run, tmp_path):
    """sht(command, arguments...) returns the command's main dataset, and keeps the run as sht.last."""

    def start(command, *arguments, **options):
        start.last = run("sht", command, *arguments, "-o", "out.h5", **options)
        return load(tmp_path / "out.h5", {"synthesis": "map", "spectrum": "cl/TT"}.get(command, "alm"))

    return start


@pytest.mark.parametrize("name", GOLDEN)
def test_golden_files(sht, data, ranks, name, tmp_path):
    path = data / f"sht/golden/{name}.h5"
    analysed = "alm_iter3" if name.startswith("healpix") else "alm"
    for command, expected in [("adjoint", "alm_adjoint"), ("analysis", analysed), ("synthesis", "map")]:
        assert error(sht(command, path, "--verify", ranks=ranks), load(path, expected)) < 1e-12
        assert sht.last["verified"]
    with h5py.File(path) as golden, h5py.File(tmp_path / "out.h5") as made:
        for key in {"lmax", "mmax", "spin", "nside", "ntheta", "nphi"} & set(golden.attrs):
            assert made.attrs[key] == golden.attrs[key]
        assert name.startswith("healpix") or error(made["theta"][()], golden["theta"][()]) < 1e-15


@pytest.mark.parametrize("arguments, reference, monopole, unseen", [
    ([f"{WMAP}.fits"], "_nomask", 0.0709693423, 0),
    ([f"{WMAP}_masked.fits"], "", 0.0178597205, 4686),
    ([f"{WMAP}.fits", "--mask", MASK], "", 0.0178597205, 4686)], ids=["plain", "masked", "mask"])
def test_wmap_spectrum_matches_fortran_healpix(sht, data, ranks, arguments, reference, monopole, unseen):
    folder = data / "sht/wmap"
    cl = sht("spectrum", *[folder / word if word.endswith(".fits") else word for word in arguments],
             "--remove-monopole", "--verify", ranks=ranks)
    text = fits_data(folder / f"cl_{WMAP}_II_lmax64_rmmono_3iter{reference}.fits")
    expected = np.array([float(text[15 * row:15 * row + 15]) for row in range(65)])
    assert cl.shape == (65,) and np.abs(cl[2:] / expected[2:] - 1).max() < 1e-6
    assert sht.last["monopole"] == pytest.approx(monopole, abs=1e-9)
    assert sht.last["unseen_pixels"] == unseen and sht.last["verified"]
    assert "polarisation is not transformed" in sht.last.stderr


def test_degree_8191_on_the_whole_grid(sht, run, data, tmp_path):
    if run("sht", "synthesis", "gen:random", "--lmax", 1)["backend"] != "cuda" and "QUADRIGA_LARGE" not in os.environ:
        pytest.skip("takes minutes on a CPU; set QUADRIGA_LARGE to run it")
    golden = data / "sht/golden/sparse_healpix_n4096_l8191_s0.h5"
    alm = np.zeros(8192 * 8193 // 2, complex)
    alm[load(golden, "alm_index")] = load(golden, "alm_values")[0]
    made = sht("synthesis", save(tmp_path / "alm.h5", "alm", alm, lmax=8191), "--grid", "healpix:4096")
    ring = load(golden, "ring")
    tolerance = np.where(np.minimum(ring, 16384 - ring) <= 10, 2e-7, 1e-9)
    assert (np.abs(made[0, load(golden, "pixels")] - load(golden, "map_values_extended")[0]) < tolerance).all()
    for name in ["alm.h5", "out.h5"]:
        (tmp_path / name).unlink()


def test_every_form_of_a_fits_map_gives_the_same(sht, ranks, tmp_path):
    sky = noise(768).astype("f4").astype("f8")
    seen = np.random.default_rng(1).permutation(768)[:500]
    blank = ~np.isin(np.arange(768), seen)
    expected = sht("adjoint", save(tmp_path / "zeros.h5", "map", np.where(blank, 0, sky)))
    marked = np.where(blank, np.where(np.arange(768) % 2, UNSEEN, np.nan), sky)
    to_ring = nest_to_ring(8)
    for name, columns, cards in [
            ("ring.fits", [marked.astype("f4")], {"ORDERING": "ring"}),
            ("nested[1].fits", [marked[to_ring]], {"ORDERING": "NESTED"}),
            ("partial.fits", [seen.astype("i4"), sky[seen]], {"ORDERING": "RING", "INDXSCHM": "EXPLICIT"}),
            ("both.fits", [np.argsort(to_ring)[seen], sky[seen]], {"ORDERING": "NESTED", "INDXSCHM": "EXPLICIT"}),
            ("flagged.fits", [np.where(blank, -999, sky)], {"ORDERING": "RING", "BAD_DATA": -999.0})]:
        path = write_fits(tmp_path / name, columns, NSIDE=8, **cards)
        assert error(sht("adjoint", path, ranks=ranks), expected) < 1e-14
        assert sht.last["unseen_pixels"] == 268 and sht.last["lmax"] == 16


def test_fields_pick_a_column_and_iau_turns_u(sht, tmp_path):
    iqu = noise(3, 48)
    expected = sht("adjoint", save(tmp_path / "iqu.h5", "map", iqu, nside=2), "--fields", 2)
    assert "polarisation" not in sht.last.stderr
    iau = write_fits(tmp_path / "iau.fits", list(iqu), NSIDE=2, ORDERING="RING", POLCCONV="IAU")
    assert error(sht("adjoint", iau, "--fields", 2), -expected) < 1e-14
    assert error(sht("adjoint", iau, "--fields", "2,0,1"), -expected) < 1e-14


def test_maps_are_written_in_either_order_and_format(sht, run, ranks, tmp_path):
    source = ["gen:random", "--grid", "healpix:16"]
    ring = sht("synthesis", *source)[0]
    nested = ring[nest_to_ring(16)]
    assert error(sht("synthesis", *source, "--ordering", "nested", ranks=ranks)[0], nested) < 1e-14
    for ordering, expected in [("ring", ring), ("nested", nested)]:
        run("sht", "synthesis", *source, "--ordering", ordering, "-o", "it's é.fits", ranks=ranks)
        assert error(np.frombuffer(fits_data(tmp_path / "it's é.fits"), ">f8", 3072), expected) < 1e-14
    assert sorted(path.name for path in tmp_path.iterdir()) == ["it's é.fits", "out.h5"]


def test_a_nested_map_that_takes_several_rounds_to_send(sht, run, tmp_path):
    source = ["gen:random", "--grid", "healpix:256", "--lmax", 20]
    ring = sht("synthesis", *source)[0]
    run("sht", "synthesis", *source, "--ordering", "nested", "-o", "map.fits", ranks=2)
    assert error(np.frombuffer(fits_data(tmp_path / "map.fits"), ">f8", ring.size), ring[nest_to_ring(256)]) < 1e-14
    expected = sht("adjoint", save(tmp_path / "ring.h5", "map", ring), "--lmax", 20)
    assert error(sht("adjoint", "map.fits", "--lmax", 20, ranks=2), expected) < 1e-13


@pytest.mark.parametrize("nside, ordering", [(8, "nested"), (12, "ring"), (17, "ring")])
def test_healpy_reads_our_maps_and_agrees(run, tmp_path, nside, ordering):
    healpy = pytest.importorskip("healpy")
    alm = random_alm(30, 9)
    run("sht", "synthesis", save(tmp_path / "alm.h5", "alm", alm, lmax=30, mmax=9), "--grid", f"healpix:{nside}",
        "--ordering", ordering, "-o", "map.fits", ranks=2)
    assert error(healpy.read_map(tmp_path / "map.fits"), healpy.alm2map(alm, nside, lmax=30, mmax=9)) < 1e-12


def test_ring_weights_scale_each_ring(sht, data, tmp_path):
    path = data / "sht/wmap/weight_ring_n00032.fits"
    weights = 1 + np.frombuffer(fits_data(path), ">f8", 192)[::3]
    pair = np.minimum(np.arange(127), np.arange(127)[::-1])
    sky = noise(12288)
    weighted = sky * np.repeat(weights[pair], 4 * np.minimum(pair + 1, 32)) * 4 * np.pi / 12288
    expected = sht("adjoint", save(tmp_path / "weighted.h5", "map", weighted))
    found = sht("analysis", save(tmp_path / "sky.h5", "map", sky), "--ring-weights", path, "--iterations", 0, ranks=3)
    assert error(found, expected) < 1e-13


@pytest.mark.parametrize("grid, options", [("gl:21x19", []), ("healpix:12", ["--iterations", "converge"])])
def test_a_batch_with_few_orders_goes_there_and_back(sht, ranks, tmp_path, grid, options):
    alm = np.array([[random_alm(20, 7, seed)] for seed in range(3)])
    sht("synthesis", save(tmp_path / "alm.h5", "alm", alm, lmax=20, mmax=7), "--grid", grid, ranks=ranks)
    maps = shutil.move(tmp_path / "out.h5", tmp_path / "maps.h5")
    assert error(sht("analysis", maps, *options, "--verify", ranks=ranks), alm) < 1e-11
    assert sht.last["mmax"] == 7 and sht.last["batch"] == 3 and sht.last["residual"] < 1e-11 and sht.last["verified"]


def test_cross_spectrum(sht, ranks, tmp_path):
    maps = [save(tmp_path / f"{seed}.h5", "map", noise(2, 1, 6, 12, seed=seed), grid="gl") for seed in range(2)]
    a, b = (sht("analysis", path, "--mmax", 3)[:, 0] for path in maps)
    degree, order = np.array([(ell, m) for m in range(4) for ell in range(m, 6)]).T
    terms = np.where(order == 0, 1, 2) * (a * b.conj()).real / (2 * degree + 1)
    expected = np.array([np.bincount(degree, row) for row in terms])
    assert error(sht("spectrum", *maps, "--mmax", 3, "--verify", ranks=ranks), expected) < 1e-13
    assert sht.last["verified"]


def test_options_cut_and_pad_stored_coefficients(sht, tmp_path):
    alm = random_alm(4, 4)
    path = save(tmp_path / "alm.h5", "alm", alm, lmax=4, mmax=4)
    cut = save(tmp_path / "cut.h5", "alm", alm[[0, 1, 2, 5, 6]])
    grid = ["--grid", "gl:8x16"]
    assert error(sht("synthesis", path, "--lmax", 7, *grid, ranks=2), sht("synthesis", path, *grid)) < 1e-14
    smaller = ["--lmax", 2, "--mmax", 1, *grid]
    assert error(sht("synthesis", path, *smaller, ranks=3), sht("synthesis", cut, *smaller)) < 1e-14


@pytest.mark.parametrize("command", ["synthesis", "analysis"])
def test_random_inputs_depend_on_the_seed_alone(sht, command):
    arguments = [command, "gen:random:2", "--grid", "healpix:5"]
    first = sht(*arguments)
    assert error(sht(*arguments, "--repeat", 2, ranks=3), first) < 1e-14
    assert error(first[0], first[1]) > 0.1 and error(sht(*arguments, "--seed", 1), first) > 0.1


def test_analysis_past_the_grid_warns_with_the_residual(sht):
    sht("analysis", "gen:random", "--grid", "healpix:10", "--lmax", 26)
    assert "warning" not in sht.last.stderr
    sht("analysis", "gen:random", "--grid", "healpix:10", "--lmax", 29)
    assert "warning" in sht.last.stderr and f"residual is {sht.last['residual']:g}" in sht.last.stderr


def test_the_deck_runs(run, tmp_path):
    shutil.copytree(INPUTS, tmp_path / "inputs")
    assert run("sht", "--config", "inputs/sht.toml", ranks=2)["verified"]


@pytest.fixture
def faulty(tmp_path):
    """A folder of files with one fault each, beside a sound map."""
    sky, cards = noise(48), {"NSIDE": 2, "ORDERING": "RING"}
    whole = write_fits(tmp_path / "sound.fits", [noise(3072)], NSIDE=16, ORDERING="RING").read_bytes()
    (tmp_path / "cut.fits").write_bytes(whole[:9000])
    (tmp_path / "text.fits").write_text("1 2 3\n")
    write_fits(tmp_path / "short.fits", [sky[:40]], **cards)
    write_fits(tmp_path / "unordered.fits", [sky], NSIDE=2)
    write_fits(tmp_path / "nested17.fits", [noise(3468)], NSIDE=17, ORDERING="NESTED")
    write_fits(tmp_path / "infinite.fits", [np.where(np.arange(48) == 30, np.inf, sky)], NSIDE=2, ORDERING="NESTED")
    write_fits(tmp_path / "outside.fits", [np.array([3, 48]), sky[:2]], INDXSCHM="EXPLICIT", **cards)
    write_fits(tmp_path / "twice.fits", [np.array([7, 9, 7]), sky[:3]], INDXSCHM="EXPLICIT", **cards)
    write_fits(tmp_path / "small.fits", [sky], **cards)
    save(tmp_path / "bare.h5", "alm", random_alm(3, 3))
    save(tmp_path / "no_mmax.h5", "alm", random_alm(5, 2), lmax=5)
    save(tmp_path / "nan.h5", "alm", np.where(np.arange(10) == 5, np.nan, random_alm(3, 3)), lmax=3)
    save(tmp_path / "spin.h5", "map", noise(2, 48), nside=2, spin=2)
    save(tmp_path / "cc.h5", "map", noise(1, 5, 8), grid="cc")
    save(tmp_path / "gridless.h5", "map", noise(5, 8))
    save(tmp_path / "five.h5", "map", noise(5, 48), nside=2)


@pytest.mark.parametrize("arguments, message, count", [
    ("analysis absent.fits", "absent.fits", 1),
    ("analysis cut.fits", "cut.fits: its table is cut short", 3),
    ("analysis text.fits", "text.fits: is neither an HDF5 nor a FITS file", 1),
    ("analysis short.fits", "holds 40 pixels, but nside 2 has 48", 1),
    ("analysis unordered.fits", "no ORDERING card", 1),
    ("analysis nested17.fits", "nside 17 cannot be NESTED", 1),
    ("analysis infinite.fits", "pixel 30 is infinite", 3),
    ("analysis outside.fits", "entry 2 is for pixel 48", 3),
    ("analysis twice.fits", "pixel 7 is listed twice", 3),
    ("analysis sound.fits --fields 1", "has no field 1", 1),
    ("analysis sound.fits --grid healpix:8", "NSIDE is 16, but --grid says healpix:8", 1),
    ("analysis sound.fits --mask small.fits", "small.fits: a mask is one map on healpix:16", 1),
    ("analysis sound.fits --ring-weights small.fits", "holds 48 weights, but nside 16 has 32", 1),
    ("analysis sound.fits --lmax 4 --mmax 5", "mmax is 5", 1),
    ("analysis sound.fits --iterations lots", "neither a whole number nor converge", 1),
    ("spectrum sound.fits small.fits", "small.fits: holds 1 on healpix:2", 1),
    ("analysis spin.h5", "has spin 2", 1),
    ("analysis cc.h5", "is not offered", 1),
    ("analysis gridless.h5", "give --grid", 1),
    ("analysis five.h5", "has 5 components", 1),
    ("analysis bare.h5", "is complex", 1),
    ("analysis gen:random --grid gl:8x16 --lmax 8", "up to lmax 7", 1),
    ("synthesis bare.h5", "give --lmax", 1),
    ("synthesis no_mmax.h5", "holds 15 coefficients, but lmax 5 and mmax 5 have 21", 1),
    ("synthesis nan.h5", "l = 2, m = 1 is not finite", 3),
    ("synthesis gen:random", "needs a size", 1),
    ("synthesis gen:random --lmax 4 --spin 2", "spin 2 is not offered", 1),
    ("synthesis gen:random --lmax 4 --grid mw", "is not offered", 1),
    ("synthesis gen:random --grid healpix:12 --ordering nested", "nside 12 cannot be NESTED", 1),
    ("synthesis gen:random:100000 --grid healpix:16384 --lmax 24575", "memory", 3)])
def test_a_fault_is_named_and_nothing_is_written(run, faulty, tmp_path, arguments, message, count):
    (tmp_path / "out.h5").write_text("kept")
    assert message in run("sht", *arguments.split(), "-o", "out.h5", ranks=count, code=2)["message"]
    assert (tmp_path / "out.h5").read_text() == "kept"


@pytest.mark.parametrize("arguments, message", [
    ("synthesis gen:random --lmax 4", "FITS holds HEALPix maps"),
    ("synthesis gen:random:2 --grid healpix:2", "not a batch of 2"),
    ("analysis gen:random --grid healpix:2", "only maps are written as FITS")])
def test_fits_output_is_for_one_healpix_map(run, tmp_path, arguments, message):
    assert message in run("sht", *arguments.split(), "-o", "out.fits", code=2)["message"]
    assert not list(tmp_path.iterdir())
