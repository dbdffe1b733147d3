"""Spherical harmonic transforms by direct sums over Wigner's d, in extended precision and with no FFT.

sY_lm = (-1)^s sqrt((2l + 1) / 4 pi) d^l_{m,-s}(theta) exp(i m phi). A scalar is the sum of a Y. For s > 0,
map[0] + i map[1] is minus the sum of (alm[0] + i alm[1]) sY.
"""

import re

import h5py
import healpy
import numpy as np

SMALL = """healpix_n16_l32_s0 healpix_n16_l32_s1 healpix_n16_l32_s2 healpix_n16_l32_m10_s0 healpix_n16_l32_m10_s2
    healpix_n12_l47_s0 healpix_n12_l47_s2 healpix_n8_l20_s12 gl_33x25_l32_m12_s0 cc_65x64_l31_s0
    f1_64x64_l31_s0""".split() + [
    f"{grid}_l31_s{spin}" for grid in ["gl_32x64", "dh_64x64", "cc_33x64", "f1_32x64", "mw_32x63"] for spin in range(3)]
# Some of them count on rings where sin(theta)^m underflows in double precision.
LARGE_MODES = [(2, 2), (3000, 1100), (4096, 4095), (6000, 2200), (8190, 1), (8191, 0), (8191, 3000), (8191, 6000),
               (8191, 8191)]
LARGE_RINGS = [1, 2, 3, 10, 100, 700, 1500, 1850, 1900, 2000, 2500, 3500, 4095, 4096, 4097, 5000, 7000, 8100, 8191,
               8192, 8193, 12288, 16284, 16383]


def harmonics(lmax, m, spin, theta):
    """sY_lm(theta, 0), with a row for each l from |m| to lmax."""
    n, theta = -spin, np.asarray(theta, np.longdouble)
    a, b, first = abs(m - n), abs(m + n), max(abs(m), spin)
    steps = np.arange(1, a + 1, dtype=np.longdouble)
    d = np.zeros((lmax + 2, len(theta)), np.longdouble)  # The last row stands for l = -1.
    root_of_binomial = np.prod(np.sqrt((b + steps) / steps))
    d[first] = (-1) ** max(m - n, 0) * root_of_binomial * np.sin(theta / 2)**a * np.cos(theta / 2)**b
    ell = np.arange(first, lmax + 1, dtype=np.longdouble)
    root = np.sqrt((ell**2 - m**2) * (ell**2 - n**2)) / np.maximum(ell, 1)
    slope = (2 * ell + 1)[:, None] * (np.cos(theta) - (m * n / np.maximum(ell * (ell + 1), 1))[:, None])
    for i in range(lmax - first):
        d[first + i + 1] = (slope[i] * d[first + i] - root[i] * d[first + i - 1]) / root[i + 1]
    norm = (-1)**spin * np.sqrt((2 * np.arange(abs(m), lmax + 1) + 1) / (4 * np.pi))
    return norm[:, None] * d[abs(m):-1].astype(float)


class Transform:
    """Between coefficients (components, count) and values (components, pixels). A pixel has a ring and a longitude."""

    def __init__(self, lmax, mmax, spin, theta, ring, phi):
        self.spin, self.ring, self.sign = spin, ring, -1 if spin else 1
        self.degrees = np.concatenate([np.arange(m, lmax + 1) for m in range(mmax + 1)])
        self.orders = np.concatenate([np.full(lmax + 1 - m, m) for m in range(mmax + 1)])
        self.terms = [(m, harmonics(lmax, m, spin, theta), np.exp(1j * m * phi)) for m in range(-mmax, mmax + 1)]

    @classmethod
    def on_rectangle(cls, lmax, mmax, spin, theta, phi):
        return cls(lmax, mmax, spin, theta, np.repeat(np.arange(len(theta)), len(phi)), np.tile(phi, len(theta)))

    def draw(self, random):
        real, imaginary = random.uniform(-1, 1, (2, 2 if self.spin else 1, len(self.degrees)))
        return (real + 1j * imaginary * (self.orders > 0)) * (self.degrees >= self.spin)

    def synthesis(self, alm):
        field = 0
        for m, y, wave in self.terms:
            own = alm[:, self.orders == abs(m)]
            own = own if m >= 0 else (-1)**m * own.conj()
            field = field + self.sign * (np.array([1, 1j])[:len(alm)] @ own @ y)[self.ring] * wave
        return np.array([field.real, field.imag])[:len(alm)]

    def adjoint(self, values):
        alm = np.zeros((len(values), len(self.degrees)), complex)
        field = self.sign * np.array([1, 1j])[:len(values)] @ values
        for m, y, wave in self.terms:
            on_rings = np.zeros(y.shape[1], complex)
            np.add.at(on_rings, self.ring, field * wave.conj())
            parts = np.outer([1, -1j][:len(values)], y @ on_rings)
            alm[:, self.orders == abs(m)] += parts.real if m == 0 else (parts if m > 0 else (-1)**m * parts.conj()) / 2
        return alm


def colatitudes(grid, count):
    j = np.arange(count)
    if grid == "gl":
        return np.arccos(np.polynomial.legendre.leggauss(count)[0][::-1].astype(np.longdouble)).astype(float)
    start, steps = {"dh": (0, count), "cc": (0, count - 1), "f1": (0.5, count), "mw": (0.5, count - 0.5)}[grid]
    return np.pi * (j + start) / steps


def healpix_colatitudes(nside, rings):
    """In extended precision, since near a pole a high degree magnifies their rounding. Rings count from 1."""
    north = np.minimum(rings, 4 * nside - rings).astype(np.longdouble)
    theta = np.where(north < nside, 2 * np.arcsin(north / np.sqrt(np.longdouble(6) * nside**2)),
                     np.arccos(np.minimum((4 * nside - 2 * north) / (3 * nside), 1)))
    return np.where(rings > 2 * nside, np.arccos(np.longdouble(-1)) - theta, theta)


def write_small(path, random):
    grid, size, lmax, mmax, spin = re.fullmatch(r"(\w+?)_n?([\dx]+)_l(\d+)(?:_m(\d+))?_s(\d+)", path.stem).groups()
    band = {"lmax": int(lmax), "mmax": int(mmax or lmax), "spin": int(spin)}
    with h5py.File(path, "w") as file:
        if grid == "healpix":
            nside = int(size)
            shape, pixels = [12 * nside**2], np.arange(12 * nside**2)
            transform = Transform(*band.values(), healpix_colatitudes(nside, np.arange(1, 4 * nside)),
                                  healpy.pix2ring(nside, pixels) - 1, healpy.pix2ang(nside, pixels)[1])
            file.attrs.update(nside=nside, ordering=np.bytes_("RING"))
        else:
            shape = [int(count) for count in size.split("x")]
            file["theta"] = theta = colatitudes(grid, shape[0])
            transform = Transform.on_rectangle(*band.values(), theta, 2 * np.pi * np.arange(shape[1]) / shape[1])
            file.attrs.update(ntheta=shape[0], nphi=shape[1])
        file.attrs.update(band, grid=np.bytes_(grid))
        file["alm"] = alm = transform.draw(random)
        values = transform.synthesis(alm)
        file["map"], file["alm_adjoint"] = values.reshape(-1, *shape), transform.adjoint(values)
        if grid == "healpix":
            found = np.zeros_like(alm)
            for _ in range(4):
                found += transform.adjoint(values - transform.synthesis(found)) * 4 * np.pi / shape[0]
            file["alm_iter3"] = found


def write_large(path, spin, random):
    """Nine modes of lmax 8191, at eight pixels on each of some rings of nside 4096."""
    rings = np.array(LARGE_RINGS)
    firsts, sizes, _, _, shifted = (np.repeat(column, 8) for column in healpy.ringinfo(4096, rings))
    places = random.integers(sizes)
    theta = healpix_colatitudes(4096, rings)
    degrees, orders = np.array(LARGE_MODES).T
    real, imaginary = random.uniform(-1, 1, (2, 2 if spin else 1, len(orders)))
    alm, field = real + 1j * imaginary * (orders > 0), 0
    for (ell, order), own in zip(LARGE_MODES, alm.T):
        for m in {order, -order}:
            amplitude = np.array([1, 1j])[:len(own)] @ (own if m >= 0 else (-1)**m * own.conj())
            wave = np.exp(1j * np.pi * (m * (2 * places + shifted) % (2 * sizes)) / sizes)
            field = field + (-1 if spin else 1) * amplitude * np.repeat(harmonics(ell, m, spin, theta)[-1], 8) * wave
    with h5py.File(path, "w") as file:
        file.update(l=degrees, m=orders, alm_index=healpy.Alm.getidx(8191, degrees, orders), alm_values=alm,
                    pixels=firsts + places, ring=np.repeat(rings, 8),
                    map_values_extended=np.array([field.real, field.imag])[:len(alm)])


def write(folder):
    random = np.random.default_rng(3)
    for name in SMALL:
        write_small(folder / f"{name}.h5", random)
    for spin in 0, 2:
        write_large(folder / f"sparse_healpix_n4096_l8191_s{spin}.h5", spin, random)
