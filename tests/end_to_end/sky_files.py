"""What the tests of quadriga-sht share: small fields, and files that are written and read without a FITS library."""

import pathlib

import h5py
import numpy as np

INPUTS = pathlib.Path(__file__).resolve().parents[2] / "inputs"
WMAP = "wmap_band_iqumap_r9_7yr_W_v4_udgraded32"
MASK = "wmap_temperature_analysis_mask_r9_7yr_v4_udgraded32.fits"
UNSEEN = -1.6375e30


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


def write_fits(path, columns, repeat=1, **cards):
    """A binary table with `repeat` values of each column in a row, written without a FITS library."""
    def header(items):
        def shown(value):
            return f"'{value:<8}'" if isinstance(value, str) else f"{'T' if value is True else value:>20}".upper()
        text = "".join(f"{key:<8}= {shown(value)}".ljust(80) for key, value in items.items()) + "END"
        return text.ljust(-(-len(text) // 2880) * 2880).encode()

    cells = [(f"c{i}", values.dtype.newbyteorder(">"), (repeat,)) for i, values in enumerate(columns)]
    table = np.rec.fromarrays([values.reshape(-1, repeat) for values in columns], dtype=cells)
    letters = {"f4": "E", "f8": "D", "i4": "J", "i8": "K"}
    forms = {f"TFORM{i + 1}": f"{repeat if repeat > 1 else ''}{letters[values.dtype.str[1:]]}"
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


def fits_columns(path, form, count, repeat=1):
    """Of a binary table whose columns are alike, with the padding at the end."""
    values = np.frombuffer(fits_data(path), form)
    rows = values[:values.size // (count * repeat) * count * repeat].reshape(-1, count, repeat)
    return rows.transpose(1, 0, 2).reshape(count, -1).astype("f8")


def starter(run, folder):
    """sht(command, arguments...) returns the command's main dataset, and keeps the run as sht.last."""
    datasets = {"spectrum": "cl/TT", "analysis": "alm", "adjoint": "alm", "wind": "vorticity"}

    def start(command, *arguments, **options):
        start.last = run("sht", command, *arguments, "-o", "out.h5", **options)
        return load(folder / "out.h5", datasets.get(command, "map"))

    return start
