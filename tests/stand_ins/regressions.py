"""Nonlinear regressions in the layout of NIST's reference data, fitted by SciPy from the true parameters."""

import numpy as np
import scipy.optimize

# The model as NIST would write it and as a function, the true parameters, the range of x, and the noise.
PROBLEMS = {
    "Saturation": ("y = b1*(1-exp[-b2*x])", lambda x, a, b: a * (1 - np.exp(-b * x)), [240, 6e-4], (50, 900), 0.1),
    "Power": ("y = b1*x**b2", lambda x, a, b: a * x**b, [0.8, 3.9], (1.2, 1.8), 0.03),
    "Growth": ("y = b1 / (1+exp[b2-b3*x])", lambda x, a, b, c: a / (1 + np.exp(b - c * x)), [70, 2.6, 0.07],
               (5, 80), 1),
    "Peak": ("y = b1*exp( -b2*x ) + b3*exp( -(x-b4)**2 / b5**2 )",
             lambda x, a, b, c, d, e: a * np.exp(-b * x) + c * np.exp(-(x - d)**2 / e**2), [99, 0.01, 70, 110, 20],
             (1, 250), 2.5),
}
# Wales and Doye, J. Phys. Chem. A 101, 5111 (1997), table 1.
CLUSTER_ENERGIES = {17: -61.317995, 26: -108.315616, 38: -173.928427, 55: -279.248470}


def write(folder):
    random = np.random.default_rng(6)
    (folder / "nist_strd_nls").mkdir()
    for name, (text, model, truth, (first, last), noise) in PROBLEMS.items():
        x = np.linspace(first, last, 40)
        y = model(x, *truth) + noise * random.normal(size=len(x))
        best, covariance = scipy.optimize.curve_fit(model, x, y, truth, ftol=1e-15, xtol=1e-15)
        lines = [
            f"Dataset Name:  {name}", "", "Data:          1 Response Variable  (y)",
            "               1 Predictor Variable (x)", "",
            f"Model:         {len(truth)} Parameters", "", f"               {text}  +  e", "",
            "        Start 1     Start 2           Parameter     Standard Deviation",
            *[f"  b{i + 1} =   {2 * start:g}   {start / 2:g}   {best[i]:.10E}  {covariance[i, i]**0.5:.10E}"
              for i, start in enumerate(truth)],
            "", f"Residual Sum of Squares:     {np.sum((y - model(x, *best))**2):.10E}", "",
            "Data:   y               x", *map("  {:.16E}  {:.16E}".format, y, x)]
        (folder / f"nist_strd_nls/{name}.dat").write_text("\n".join(lines) + "\n")
    (folder / "lj_cluster_minima.csv").write_text(
        "atoms,energy\n" + "".join(f"{atoms},{energy}\n" for atoms, energy in CLUSTER_ENERGIES.items()))
