"""Small inputs that several tests share."""

import numpy as np
import scipy.sparse


def poisson(side):
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    return scipy.sparse.kronsum(line, line).tocsr()


def random_graph(size=60, arcs=400, seed=1):
    """Weighted and directed, with no repeats or loops."""
    random = np.random.default_rng(seed)
    matrix = scipy.sparse.coo_matrix((random.uniform(1, 2, arcs), random.integers(size, size=(2, arcs))),
                                     (size, size)).tolil()
    matrix.setdiag(0)
    return matrix.tocsr()


def random_alm(lmax, *leading, spin=0, seed=2):
    """Of real fields. Degrees below the spin are zero."""
    orders, degrees = np.triu_indices(lmax + 1)
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *leading, len(orders)))
    return (real + 1j * imaginary * (orders > 0)) * (degrees >= spin)


def noise(*shape, seed=3):
    return np.random.default_rng(seed).standard_normal(shape)
