"""Values are near 1, and a transform at these sizes is right to about 1e-13."""

import re

import h5py
import numpy as np
import pytest
from conftest import BIN
from problems import noise, random_alm
from quadriga import sht

pytestmark = pytest.mark.filterwarnings("error::quadriga.QuadrigaWarning")

ALM, TEB = random_alm(12), random_alm(12, 3, spin=2)
MAP, IQU, GAUSS = noise(768), noise(3, 768), noise(2, 12, 24)
MASK = (np.arange(768) < 600).astype(float)
POINTS = {"lon": np.linspace(0, 350, 9), "lat": np.linspace(-80, 90, 9)}
BEAM = np.exp(-np.arange(24) / 9)
CL = 1 / (1 + np.arange(17))

FILES = {"map": (MAP, {"nside": 8}), "mask": (MASK, {"nside": 8}), "alm": (ALM, {"lmax": 12}), "beam": (BEAM, {}),
         "TT": (CL, {}),
         "u": (GAUSS[0], {"grid": "gl"}), "v": (GAUSS[1], {"grid": "gl"})}
COMMANDS = [("synthesis", ["alm"], {}), ("synthesis", ["alm"], {"grid": "healpix:4", "lmax": 7, "ordering": "nested"}),
            ("synthesis", ["alm"], {"grid": "octahedral:16", "lmax": 14}), ("adjoint", ["map"], {"mmax": 5}),
            ("analysis", ["map"], {"iterations": "converge", "mask": "mask", "remove_monopole": True}),
            ("analysis", ["u"], {"grid": "gl"}), ("spectrum", ["map", "mask"], {}),
            ("spectrum", ["map"], {"decouple": True, "bin": 4, "mask": "mask", "beam": "beam", "pixel_window": True}),
            ("smooth", ["map"], {"fwhm": "10deg", "mask": "mask"}), ("smooth", ["map"], {"beam": "beam"}),
            ("simulate", ["TT"], {"grid": "healpix:4", "count": 2, "seed": 3, "beam": "beam"}),
            ("wind", ["u", "v"], {"grid": "gl", "parts": True, "energy": True}),
            ("wind", ["u", "v"], {"grid": "gl", "inverse": True}),
            ("rotate", ["map"], {"from_": "galactic", "to": "ecliptic"}), ("rotate", ["alm"], {"euler": (10, 20, 30)}),
            ("resample", ["map"], {"grid": "gl:8x16"}), ("truncate", ["map"], {"lmax": 5}),
            ("evaluate", ["alm"], {"points": "points"}),
            ("gradient", ["u"], {"grid": "gl", "radius": 2}), ("laplacian", ["map"], {"inverse": True, "radius": 1})]


def close(found, expected, atol=1e-11):
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=0, atol=atol)


def test_every_command_is_a_function(launch):
    names = re.findall(r"^  (\w+) ", launch(BIN / "quadriga-sht", "--help").stdout, re.MULTILINE)
    assert set(names) == {name for name, *_ in COMMANDS}


@pytest.mark.parametrize("command, inputs, options", COMMANDS, ids=[name for name, *_ in COMMANDS])
def test_the_result_is_the_programs(program, tmp_path, command, inputs, options):
    arrays = {"points": POINTS}
    with h5py.File(tmp_path / "points.h5", "w") as file:
        file.update(POINTS)
    for name, (arrays[name], attributes) in FILES.items():
        with h5py.File(tmp_path / f"{name}.h5", "w") as file:
            file.create_dataset(name, data=arrays[name]).attrs.update(attributes)
    as_files = {key: f"{value}.h5" if value in arrays else value for key, value in options.items()}
    summary, expected = program("sht", command, *[f"{name}.h5:/{name}" for name in inputs], **as_files)
    result = getattr(sht, command)(*[arrays[name] for name in inputs], full_output=True, verify=True,
                                   **{key: arrays.get(value, value) for key, value in options.items()})
    assert result.verified
    for key in {"grid", "lmax", "mmax", "spin", "iterations", "unseen_pixels", "batch", "bins"} & set(summary):
        assert result.summary[key] == summary[key], key
    found = {**result.datasets, **{f"cl/{name}": cl for name, cl in result.datasets.pop("cl", {}).items()}}
    assert found
    for name in found.keys() - {"cl"}:
        close(found[name].squeeze(), expected[name].squeeze(),
              1e-11 * np.abs(expected[name][expected[name] != sht.UNSEEN]).max())


def test_shapes_and_values_are_healpys():
    healpy = pytest.importorskip("healpy")
    close(sht.synthesis(ALM, nside=8), healpy.alm2map(ALM, 8))
    close(sht.synthesis(TEB, nside=8), healpy.alm2map(TEB, 8))
    close(sht.synthesis(TEB, nside=8, scalars=True), healpy.alm2map(TEB, 8, pol=False))
    close(sht.synthesis(TEB[1:], nside=8, spin=2), healpy.alm2map_spin(TEB[1:], 8, 2, 12))
    for maps in MAP, IQU:
        close(sht.analysis(maps, lmax=16), healpy.map2alm(maps, 16))
        close(sht.spectrum(maps, lmax=16), healpy.anafast(maps, lmax=16))
    few = healpy.map2alm(MAP, 16, 4)
    close(sht.analysis(MAP, lmax=16, mmax=4), few)
    close(sht.synthesis(few, nside=8, mmax=4), healpy.alm2map(few, 8, 16, 4))
    close(sht.smooth(healpy.reorder(MAP, r2n=True), fwhm="0.2rad", lmax=16, ordering="nested"),
          healpy.reorder(healpy.smoothing(MAP, 0.2, lmax=16), r2n=True))
    masked = healpy.ma(np.where(MASK > 0, MAP, healpy.UNSEEN))
    close(sht.analysis(masked, lmax=16), healpy.map2alm(masked, 16))
    close(sht.evaluate(ALM, dict(zip(("theta", "phi"), healpy.pix2ang(4, np.arange(192))))), healpy.alm2map(ALM, 4),
          1e-8)


def test_batches_and_each_library(library):
    alm = random_alm(12, 2, 5, 3, spin=2)
    maps = sht.synthesis(library.array(alm), chunk=3)
    assert library.owns(maps) and maps.shape[:3] == (2, 5, 3)
    close(library.numpy(maps)[1, 3], sht.synthesis(alm[1, 3]))
    close(library.numpy(sht.analysis(maps, grid="gl", spin=2)), alm)
    assert library.owns(sht.spectrum(library.array(IQU), mask=library.array(MASK)))
    assert library.owns(sht.simulate(CL, like=maps))


def test_spectra_by_name_and_edges_of_bins():
    close(sht.simulate([CL, CL / 2, CL / 4, CL / 8], nside=4),
          sht.simulate({"TE": CL / 8, "TT": CL, "EE": CL / 2, "BB": CL / 4}, nside=4))
    close(sht.spectrum(MAP, mask=MASK, decouple=True, bin=[2, 6, 10, 14]),
          sht.spectrum(MAP, mask=MASK, decouple=True, bin=4))


def test_the_adjoint_of_evaluation():
    values, weights = noise(9), np.where(np.arange(len(ALM)) > 12, 2, 1)
    alm = sht.evaluate(values, POINTS, adjoint=True, lmax=12)
    assert values @ sht.evaluate(ALM, POINTS) == pytest.approx((weights * alm.conj() * ALM).real.sum(), rel=1e-9)


@pytest.mark.parametrize("options", [{}, {"ordering": "nested"}])
def test_a_plan_does_what_the_functions_do(library, options):
    plan = sht.Plan("healpix:8", lmax=12, polarised=True, batch=2, **options)
    assert (plan.map_shape, plan.alm_shape) == ((3, 768), (3, 91))
    alm, maps = random_alm(12, 5, 3, spin=2), noise(5, 3, 768)
    found = plan.synthesis(library.array(alm))
    assert library.owns(found)
    close(library.numpy(found), sht.synthesis(alm, nside=8, **options))
    close(library.numpy(plan.adjoint(library.array(maps))), sht.adjoint(maps, lmax=12, **options))
    close(library.numpy(plan.analysis(library.array(maps)[0])), sht.analysis(maps[0], lmax=12, **options))
    assert plan.synthesis(alm[:0]).shape == (0, 3, 768)


@pytest.mark.parametrize("options", [{"grid": "healpix:1"}, {"spin": 1}, {"polarised": True, "grid": "cc"}])
def test_gradients_agree_with_finite_differences(torch, device, options):
    plan = sht.Plan(lmax=2, **options)
    alm = torch.randn(plan.alm_shape, dtype=torch.complex128, device=device, requires_grad=True)
    maps = torch.randn(plan.map_shape, dtype=torch.float64, device=device, requires_grad=True)
    assert torch.autograd.gradcheck(plan.synthesis, alm, nondet_tol=1e-12)
    assert torch.autograd.gradcheck(plan.adjoint, maps, nondet_tol=1e-12)
    assert torch.autograd.gradgradcheck(plan.synthesis, alm, nondet_tol=1e-12)


def test_the_functions_are_differentiable_too(torch, device):
    alm = torch.tensor(ALM, dtype=torch.complex64, device=device, requires_grad=True)
    sht.synthesis(alm, nside=8).sum().backward()
    assert alm.grad[0].item() == pytest.approx(768 / np.sqrt(4 * np.pi))
    maps = torch.tensor(MAP, dtype=torch.float32, device=device, requires_grad=True)
    sht.adjoint(maps, lmax=4)[0].real.backward()
    close(maps.grad.cpu(), np.full(768, 1 / np.sqrt(4 * np.pi)), 1e-7)
    with pytest.raises(ValueError, match="not differentiable"):
        sht.analysis(maps)


@pytest.mark.parametrize("work, message", [
    (lambda: sht.analysis(MAP[1:]), "not 12 nside"), (lambda: sht.analysis(MAP * np.inf), "infinite"),
    (lambda: sht.analysis([]), "empty"),
    (lambda: sht.analysis(MAP + 0j), "complex"), (lambda: sht.synthesis(ALM[1:]), "no lmax"),
    (lambda: sht.synthesis(ALM * np.nan), "not finite"),
    (lambda: sht.analysis(MAP, lmax=-1), "--lmax: -1 is too small"),
    (lambda: sht.analysis(MAP, mask=MASK[1:]), "a mask is one map"),
    (lambda: sht.analysis(noise(3, 4, 8), grid="gl"), "three maps"),
    (lambda: sht.analysis(MAP, spin=2), "two components"),
    (lambda: sht.analysis(MAP, grid="octahedral:4"), "768 values, but octahedral:4 has"),
    (lambda: sht.smooth(MAP), "give the beam"),
    (lambda: sht.smooth(MAP, fwhm=0.1), "needs a unit"), (lambda: sht.smooth(MAP, beam=BEAM[:3]), "ends at l = 2"),
    (lambda: sht.rotate(MAP, to="galactic"), "^the input: has no COORDSYS"), (lambda: sht.spectrum(MAP, IQU), "shapes"),
    (lambda: sht.spectrum(MAP, decouple=True, bin=[2, 99]), "lmax"), (lambda: sht.simulate(-CL), "^spectra"),
    (lambda: sht.evaluate(ALM, {"lon": [0], "lat": [91]}), "off the sphere"),
    (lambda: sht.evaluate(ALM, noise(3, 2)), "lon and lat"),
    (lambda: sht.evaluate(MAP, POINTS, adjoint=True, lmax=3), "the points are 9"),
    (lambda: sht.synthesis(ALM, nside=60000), "memory"),
    (lambda: sht.wind(GAUSS[0] * np.nan, GAUSS[1], grid="gl"), "--fill"), (lambda: sht.Plan(), "a plan needs a size"),
    (lambda: sht.Plan(lmax=12).synthesis(ALM[1:]), "must end in"), (lambda: sht.Plan(lmax=3, batch=0), "batch")])
def test_bad_input(work, message):
    with pytest.raises(ValueError, match=message):
        work()
