"""What the tests of quadriga-graph share. It asserts nothing, so: PYTEST_DONT_REWRITE"""

import h5py
import pytest
import scipy.sparse


@pytest.fixture
def graph(run):
    return lambda *arguments, **options: run("graph", *arguments, **options)


@pytest.fixture
def write(tmp_path):
    def to_file(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return to_file


@pytest.fixture
def load(tmp_path):
    """load("out.h5") gives the datasets of a group by their paths in it, and its attributes under "@name"."""

    def from_file(name="out.h5", path="/"):
        with h5py.File(tmp_path / name) as file:
            items = {f"@{key}": value for key, value in file[path].attrs.items()}
            file[path].visititems(lambda key, item: items.update({key: item[()]} if hasattr(item, "dtype") else {}))
        return items

    return from_file


def matrix_of(items):
    if "indptr" in items:
        return scipy.sparse.csr_matrix((items["data"], items["indices"], items["indptr"]), items["@shape"])
    return scipy.sparse.csr_matrix((items["data"], (items["row"], items["col"])), items["@shape"])


def save_matrix(path, matrix):
    with h5py.File(path, "w") as file:
        group = file.create_group("adjacency")
        group.attrs["shape"] = matrix.shape
        for name in "indptr", "indices", "data":
            group[name] = getattr(matrix, name)
    return f"{path}:/adjacency"
