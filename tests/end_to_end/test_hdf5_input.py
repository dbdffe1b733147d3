"""HDF5 as h5py, MATLAB and NetCDF-4 write it. hdf5storage stands in for MATLAB."""

import h5py
import numpy as np
import pytest
import scipy.sparse

# Small whole numbers, which every numeric type holds exactly.
MATRIX = np.array([[9, 1, 0, 0, 2], [0, 8, 0, 3, 0], [4, 0, 7, 0, 0], [0, 0, 1, 6, 0], [0, 5, 0, 0, 9]])
CSR = scipy.sparse.csr_matrix(MATRIX)
B = np.array([1, 2, 3, 4, 5])
SKY = np.random.default_rng(0).integers(1, 99, size=(3, 48))
WIND = np.random.default_rng(1).integers(-9, 9, size=(2, 3, 5, 8))


@pytest.fixture
def result(run, tmp_path):
    """result("x", "solve", ...) runs a program on 3 ranks and returns one dataset of its output."""

    def read(name, *words):
        run(*words, "-o", "out.h5", ranks=3)
        with h5py.File(tmp_path / "out.h5") as file:
            return file[name][:]

    return read


@pytest.fixture
def plain(tmp_path):
    with h5py.File(tmp_path / "plain.h5", "w") as file:
        file["map"], file["u"], file["v"] = SKY, *WIND
        file["map"].attrs["spin"] = 2
    return "plain.h5"


def assert_solves(result, matrix, rhs):
    x = result("x", "solve", matrix, "--rhs", rhs, "--rtol", 1e-13)
    np.testing.assert_allclose(x, np.linalg.solve(MATRIX, B), rtol=1e-11)


def assert_same(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12 * abs(expected).max())  # Rounding in sums alone.


@pytest.mark.parametrize("index, value, storage", [
    ("u1", "f2", {"chunks": (2,)}),
    (">i2", ">f4", {"compression": "gzip", "shuffle": True, "fletcher32": True}),
    (">u8", np.longdouble, {"compression": "lzf"}),
    (">f8", "i1", {"maxshape": (None,)}),
    ("f2", ">u4", {"compression": "lzf", "shuffle": True}),
    ("i4", "i8", {"scaleoffset": 0}),
    ("u4", ">c8", {"compression": "gzip"}),
])
def test_any_type_byte_order_and_storage(result, tmp_path, index, value, storage):
    with h5py.File(tmp_path / "a.h5", "w", libver="latest" if "maxshape" in storage else None) as file:
        for name, values in [("indptr", CSR.indptr), ("indices", CSR.indices), ("data", CSR.data), ("b", B)]:
            file.create_dataset(name, data=values.astype(index if name.startswith("ind") else value), **storage)
        file.attrs["shape"] = np.array(MATRIX.shape, index)
    assert_solves(result, "a.h5", "a.h5")


@pytest.mark.parametrize("compression", ["lzf", "szip"])
def test_a_matrix_that_really_shrinks(run, tmp_path, compression):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        dataset = file.create_dataset("A", data=2 * np.eye(64), compression=compression, chunks=(24, 24))
        assert dataset.id.get_storage_size() < dataset.nbytes / 2
    assert run("solve", "a.h5", ranks=2)["solution_norm"] == pytest.approx(4)


def test_a_missing_filter_is_named(run, tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        dataset = file.create_dataset("A", (2, 2), "f8", chunks=(2, 2), compression=305, allow_unknown_filter=True)
        dataset.id.write_direct_chunk((0, 0), bytes(9))
    message = run("solve", "a.h5", code=2)["message"]
    assert "filter 305" in message and "HDF5_PLUGIN_PATH" in message


def test_netcdf_variables_are_found_and_unpacked(run, result, plain, tmp_path):
    netcdf = pytest.importorskip("netCDF4")

    def save(name, dimensions, **variables):
        with netcdf.Dataset(tmp_path / name, "w") as file:
            for key, values in variables.items():
                for dimension, extent in zip(dimensions, values.shape):
                    if dimension not in file.dimensions:
                        file.createDimension(dimension, None if dimension == "time" else extent)
                variable = file.createVariable(key, ">i2", dimensions, zlib=True, endian="big", fill_value=-32000)
                variable.setncatts({"scale_factor": 0.25, "add_offset": 3.0, "grid_mapping": ""})
                variable[:] = values

    save("a.nc", ["row", "col"], stiffness=MATRIX)
    save("b.nc", ["node"], load=B)
    assert_solves(result, "a.nc", "b.nc")
    save("gap.nc", ["node"], load=np.ma.masked_equal(B, 3))
    assert "item [2] is nan" in run("solve", "a.nc", "--rhs", "gap.nc", code=2)["message"]

    save("sky.nc", ["stokes", "pixel"], sky=SKY)
    assert_same(result("alm", "sht", "analysis", "sky.nc"), result("alm", "sht", "analysis", plain))
    save("holes.nc", ["pixel"], sky=np.ma.array(SKY[0], mask=np.arange(48) < 5))
    assert run("sht", "analysis", "holes.nc")["unseen_pixels"] == 5
    save("wind.nc", ["time", "lat", "lon"], u=WIND[0], v=WIND[1])
    assert_same(result("vorticity", "sht", "wind", "wind.nc", "wind.nc"),
                result("vorticity", "sht", "wind", plain, plain))

    netcdf.Dataset(tmp_path / "classic.nc", "w", format="NETCDF3_CLASSIC").close()
    assert "nccopy -k nc4" in run("solve", "classic.nc", code=2)["message"]


def test_matlab_arrays_are_read_the_right_way_round(run, result, plain, tmp_path):
    storage = pytest.importorskip("hdf5storage")

    def save(name, **variables):
        storage.savemat(str(tmp_path / name), variables, store_python_metadata=False)

    group = {"indptr": CSR.indptr * 1.0, "indices": CSR.indices * 1.0, "data": CSR.data, "shape": np.array([5.0, 5])}
    save("a.mat", A=MATRIX.astype("i2"), b=B.astype("f4"), group=group, text=np.bytes_("hello"), none=np.zeros((0, 0)))
    assert_solves(result, "a.mat:/A", "a.mat")
    assert_solves(result, "a.mat:/group", "a.mat")
    for name, cause in [("text", "does not hold numbers"), ("none", "is empty")]:
        assert cause in run("solve", "a.mat:/A", "--rhs", f"a.mat:/{name}", code=2)["message"]

    alm = result("alm", "sht", "analysis", plain)
    save("sky.mat", rows=SKY, columns=SKY.T.copy(), alm=alm)
    for name in ["rows", "columns"]:
        assert_same(result("alm", "sht", "analysis", f"sky.mat:/{name}", "--spin", 2), alm)
    run("sht", "synthesis", "sky.mat", "--lmax", 4, "--spin", 2, "--verify")

    # Latitude, longitude and time, as one would make it; and longitude, latitude and time, as ncread gives it.
    save("wind.mat", u=WIND[0].transpose(1, 2, 0).copy(), v=WIND[1].T.copy(), lat=np.linspace(90, -90, 5))
    assert_same(result("vorticity", "sht", "wind", "wind.mat", "wind.mat"),
                result("vorticity", "sht", "wind", plain, plain))


def test_a_graph_is_the_only_variable_of_its_file(run, tmp_path):
    with h5py.File(tmp_path / "g.mat", "w") as file:
        file.create_group("#refs#")
        file["A/jc"], file["A/ir"], file["A/data"] = [0, 0, 1, 2], [0, 1], [True, True]
        file["A"].attrs["MATLAB_sparse"] = 3
    assert run("graph", "sssp", "g.mat", "--source", 0, ranks=2)["max_distance"] == 2


@pytest.mark.parametrize("words", [
    ["solve", "in.h5:/run/wrong"],
    ["solve", "gen:poisson3d:2", "--rhs", "in.h5:/run/wrong"],
    ["graph", "bfs", "in.h5:/run/wrong"],
    ["graph", "sample", "gen:grid:2", "--seeds", "in.h5:/run"],
    ["sht", "analysis", "in.h5:/run/first/deeper"],
    ["sht", "simulate", "in.h5:/run"],
    ["sht", "wind", "in.h5:/run/wrong", "in.h5"],
])
def test_a_wrong_path_lists_what_is_there_even_in_a_full_file(run, tmp_path, words):
    with h5py.File(tmp_path / "in.h5", "w") as file:
        for name in [f"archive/{k}" for k in range(40)] + ["run/first", "run/second"]:
            file[name] = [1]
    message = run(*words, ranks=2, code=2)["message"]
    assert "the file holds archive, run, archive/0" in message and "/run holds first, second" in message


@pytest.mark.parametrize("change, cause", [
    ({"indptr": [0, 3, 2]}, "falls from 3 to 2"),
    ({"indptr": [0, -1, 2]}, "falls from 0 to -1"),
    ({"indices": [0, -1]}, "item 1 is -1"),
    ({"indices": np.array([0, 2**63], "u8")}, "not a whole number of at most 63 bits"),
    ({"indices": np.array([0, 0.5], ">f4")}, "not a whole number"),
    ({"indices": np.array([0, np.nan], ">f8")}, "not a whole number"),
    ({"indices": [b"0", b"1"]}, "does not hold numbers"),
    ({"indices": [[0, 1], [0, 1]]}, "has 2 axes"),
])
def test_an_invalid_graph_is_refused(run, tmp_path, change, cause):
    with h5py.File(tmp_path / "g.h5", "w") as file:
        for name, values in {"indptr": [0, 1, 2], "indices": [1, 0], **change}.items():
            file[name] = values
        file.attrs["shape"] = (2, 2)
    assert cause in run("graph", "bfs", "g.h5", ranks=3, code=2)["message"]
