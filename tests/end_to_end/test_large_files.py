"""Files that are longer than the blocks in which they are read and written."""

import gzip

import h5py
import numpy as np
import pytest
import scipy.sparse as sp
from sky_files import INPUTS, UNSEEN, fits_columns, load, nest_to_ring, noise, write_fits

ROWS = 250_000


@pytest.fixture(scope="module")
def banded():
    """With some empty rows, and about a million entries."""
    values = np.random.default_rng(0).uniform(1, 2, (4, ROWS))
    matrix = sp.diags(np.arange(ROWS) % 7 > 0, dtype=float) @ sp.spdiags(values, [-900, 0, 1, 5], ROWS, ROWS)
    return sp.csr_matrix(matrix).sorted_indices()


def save_arrays(path, arrays, storage=None, **attributes):
    with h5py.File(path, "w") as file:
        for name, values in arrays.items():
            file.create_dataset(name, data=values, **(storage or {}))
        file.attrs.update(shape=(ROWS, ROWS), **attributes)


def arrays_of(matrix):
    return {"indptr": matrix.indptr.copy(), "indices": matrix.indices.copy(), "data": matrix.data.copy()}


@pytest.mark.parametrize("form", ["sorted", "wide", "chunks", "last row reversed", "repeat", "csc"])
def test_a_sparse_matrix_is_read_whole_in_any_form(run, tmp_path, banded, form):
    arrays = arrays_of(banded.tocsc() if form == "csc" else banded)
    if form == "wide":
        arrays.update(indptr=arrays["indptr"].astype(">i8"), indices=arrays["indices"].astype("u4"))
    if form == "last row reversed":
        for name in "indices", "data":
            arrays[name][-2:] = arrays[name][-2:][::-1].copy()
    if form == "repeat":
        arrays["data"][-1] /= 2
        arrays["indptr"][-1] += 1
        arrays.update({name: np.append(arrays[name], arrays[name][-1]) for name in ("indices", "data")})
    storage = {"chunks": (200_003,), "compression": "gzip", "compression_opts": 1} if form == "chunks" else {}
    save_arrays(tmp_path / "a.h5", arrays, storage, format="csc" if form == "csc" else "csr")
    run("solve", "a.h5", "--method", "lsqr", "--atol", 1e9, "--save-matrix", "read.h5", ranks=3)
    for name, expected in arrays_of(banded).items():
        np.testing.assert_array_equal(load(tmp_path / "read.h5", name), expected)


@pytest.mark.parametrize("program", [["solve"], ["graph", "bfs"]], ids=str)
@pytest.mark.parametrize("name, item, value, message", [
    ("indices", 800_000, ROWS, f"item 800000 is {ROWS}, outside the range"), ("data", 700_001, np.nan, "item 700001"),
    ("indptr", 200_000, 5, "to 5 at item 200000"), ("indptr", 1000, 2**30, "at item 1001")])
def test_a_fault_far_into_an_array_is_named(run, tmp_path, banded, program, name, item, value, message):
    arrays = arrays_of(banded)
    arrays[name][item] = value
    save_arrays(tmp_path / "a.h5", arrays)
    assert message in run(*program, "a.h5", ranks=3, code=2).stderr


@pytest.mark.parametrize("repeat, ordering, packing", [
    (1, "RING", ""), (1024, "RING", ""), (3 * 4096, "RING", ""), (12 * 128**2, "RING", ""), (1024, "NESTED", ""),
    (1024, "RING", "scaled"), (1024, "RING", "gzip")], ids=str)
def test_a_fits_map_is_read_whole_in_any_form(run, tmp_path, ranks, repeat, ordering, packing):
    sky = noise(3, 12 * 128**2).astype("f4").astype("f8")
    sky[1, 70_000] = UNSEEN
    with h5py.File(tmp_path / "sky.h5", "w") as file:
        file["map"] = sky
        file.attrs["spin"] = 2
    stored = sky[:, nest_to_ring(128)] if ordering == "NESTED" else sky.copy()
    cards = {"TTYPE1": "HITS", "TTYPE2": "I_STOKES", "TTYPE3": "Q_STOKES", "TTYPE4": "U_STOKES"}
    if packing == "scaled":
        stored[2] /= 4
        cards["TSCAL4"] = 4
    columns = [np.ones(sky.shape[1], "i4"), stored[0].astype("f4"), stored[1], stored[2].astype("f4")]
    path = write_fits(tmp_path / "sky.fits", columns, repeat, NSIDE=128, ORDERING=ordering, **cards)
    if packing == "gzip":
        path.write_bytes(gzip.compress(path.read_bytes(), 1))
    for name in "fits", "h5":
        run("sht", "analysis", f"sky.{name}", "--lmax", 20, "--iterations", 0, "-o", f"of-{name}.h5", ranks=ranks)
    np.testing.assert_allclose(load(tmp_path / "of-fits.h5", "alm"), load(tmp_path / "of-h5.h5", "alm"), atol=1e-15)


@pytest.mark.parametrize("nside, words", [
    (128, []), (128, ["--ordering", "nested"]), (128, ["--precision", "single"]), (101, [])], ids=str)
def test_a_fits_map_is_written_whole(run, tmp_path, ranks, nside, words):
    for name in "sky.fits", "sky.h5":
        run("sht", "simulate", INPUTS / "toy_cls.txt", "--grid", f"healpix:{nside}", "--lmax", 20, *words, "-o", name,
            ranks=ranks)
    expected = load(tmp_path / "sky.h5", "map")
    found = fits_columns(tmp_path / "sky.fits", ">f4" if "single" in words else ">f8", 3, 1024 if nside == 128 else 1)
    np.testing.assert_array_equal(found[:, :expected.shape[1]], expected)
    assert (tmp_path / "sky.fits").stat().st_size % 2880 == 0 and not found[:, expected.shape[1]:].any()
