"""Tables of spectra as CAMB, healpy and Planck write them give the sky of the same plain table."""

import numpy as np
import pytest

from conftest import RANKS
from sky_files import error, starter

ELL = np.arange(2.0, 6)
TT, EE, TE = np.array([[1000, 950, 900, 800], [30, 25, 20, 10], [20, -10, 5, 1.0]])
TO_CL = 2 * np.pi / (ELL * (ELL + 1))
NONE = 0 * ELL
LENSING = NONE + 7


@pytest.fixture
def sky(run, tmp_path):
    sht = starter(run, tmp_path)

    def simulate(columns, header="", **options):
        np.savetxt(tmp_path / "table.txt", np.transpose(columns), header=header, comments="")
        return sht("simulate", "table.txt", **options)

    return simulate


def test_one_named_spectrum_is_tt(sky):
    plain = sky([ELL, TT])
    assert plain.shape[0] == 1 and plain.std() > 10
    assert error(sky([ELL, TT], "l Dl"), plain) < 1e-14
    assert error(sky([ELL, TT * TO_CL], "ell Cl", ranks=RANKS[-1]), plain) < 1e-14


def test_the_tables_of_camb_and_healpy(sky):
    plain = sky([ELL, TT, EE, NONE, TE])
    assert plain.shape[0] == 3 and plain[1].std() > 1
    covariances = [ELL, TT, TE, LENSING, TE, EE, *[LENSING] * 4]
    for header in ["", "# L TxT TxE TxP ExT ExE ExP PxT PxE PxP"]:
        assert error(sky(covariances, header), plain) < 1e-14
    from_zero = np.pad(TO_CL * [TT, EE, NONE, TE, NONE, NONE], [(0, 0), (2, 0)])
    assert error(sky(from_zero, ranks=RANKS[-1]), plain) < 1e-14
