"""A polarised sky in the FITS layouts of HEALPix, with its spectra and its smoothed map from healpy."""

import healpy
import numpy as np
from astropy.io import fits

SKY = "wmap_band_iqumap_r9_7yr_W_v4_udgraded32"
NSIDE, LMAX, MASKED = 32, 64, 4686


def write_maps(path, maps):
    healpy.write_map(path, maps, dtype=np.float32)


def write_spectra(path, spectra):
    columns = [fits.Column(f"C{i}", "E15.7", array=spectrum) for i, spectrum in enumerate(spectra)]
    fits.TableHDU.from_columns(columns).writeto(path)


def spectra_of(maps, seen):
    """TT, EE, BB, TE, TB and EB without the monopole of the pixels seen, and that monopole."""
    monopole = maps[0, seen].mean()
    return healpy.anafast((maps - [[monopole], [0], [0]]) * seen, lmax=LMAX, iter=3)[[0, 1, 2, 3, 5, 4]], monopole


def write(folder):
    random = np.random.default_rng(4)
    wmap = folder / "wmap"
    wmap.mkdir()
    pixels = np.arange(12 * NSIDE**2)
    height = np.abs(healpy.pix2vec(NSIDE, pixels)[2] + 0.1 * random.normal(size=len(pixels)))
    maps = (random.normal(size=(3, len(pixels))) * [[0.1], [0.01], [0.01]] + [[1], [0], [0]] * np.exp(-10 * height))
    maps = maps.astype(np.float32).astype(float)
    seen = height >= np.sort(height)[MASKED]
    write_maps(wmap / f"{SKY}.fits", maps)
    write_maps(wmap / f"{SKY}_masked.fits", np.where(seen, maps, healpy.UNSEEN))
    write_maps(wmap / "wmap_temperature_analysis_mask_r9_7yr_v4_udgraded32.fits", [1.0 * seen] * 3)
    write_maps(wmap / f"{SKY}_smoothed10deg_fortran.fits", healpy.smoothing(maps, np.radians(10), lmax=LMAX, iter=3))
    (whole, monopole), (masked, masked_monopole) = spectra_of(maps, pixels >= 0), spectra_of(maps, seen)
    write_spectra(wmap / f"cl_{SKY}_II_lmax64_rmmono_3iter_nomask.fits", whole[:1])
    write_spectra(wmap / f"cl_{SKY}_II_lmax64_rmmono_3iter.fits", masked[:1])
    write_spectra(wmap / f"cl_{SKY}_IQU_lmax64_rmmono_3iter.fits", masked)

    beam = healpy.gauss_beam(np.radians(10 / 60), 512, pol=True)
    fits.writeto(wmap / "gaussbeam_10arcmin_lmax512_pol.fits", np.ascontiguousarray(beam.T))
    weights = fits.BinTableHDU.from_columns([
        fits.Column(f"{name} WEIGHTS", "1D", array=random.uniform(-0.1, 0.1, 2 * NSIDE))
        for name in ["TEMPERATURE", "Q-POLARISATION", "U-POLARISATION"]])
    weights.header["NSIDE"] = NSIDE
    weights.writeto(wmap / "weight_ring_n00032.fits")

    (folder / "spectra").mkdir()
    degrees = np.arange(2, 100)
    power = random.uniform(500, 1500, len(degrees))
    np.savetxt(folder / "spectra/COM_PowerSpect_CMB-TT-full_R3.01.txt", np.c_[degrees, power, power / 3, power / 2],
               "%16.8e", header="l     Dl     -dDl     +dDl", comments=" # ")
    return {"monopole_nomask": monopole, "monopole": masked_monopole}
