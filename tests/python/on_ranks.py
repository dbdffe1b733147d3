"""Runs under mpirun. Each check compares the ranks' shared work with that of one process alone."""

import os
import signal
import sys

import numpy as np
import pytest
import quadriga
import scipy.sparse
from mpi4py import MPI
from problems import noise, poisson, random_alm, random_graph
from quadriga import sht

COMM = MPI.COMM_WORLD
LAST = COMM.rank == COMM.size - 1
A, B, GRAPH = poisson(9), noise(81), random_graph()


def close(found, expected, atol=1e-9):
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=0, atol=atol)


def own(size):
    """Uneven parts, of which the first of several is empty."""
    return slice(*(size * max(rank - 1, 0)**2 // max(COMM.size - 1, 1)**2
                   for rank in (COMM.rank, COMM.rank + 1))) if COMM.size > 1 else slice(None)


def check_whole_systems():
    x, options = np.linalg.solve(A.toarray(), B), {"rtol": 1e-12, "comm": COMM}
    for a in A, A.tocoo(), A.toarray(), A.dot:
        result = quadriga.solve(a, B, **options)
        assert result.ranks == COMM.size and len(result.residual_history) > 1
        close(result.x, x)
    close(quadriga.solve(A, np.c_[B, 1j * B], precond="amg", near_null=np.ones(81), **options).x, np.c_[x, 1j * x])
    close(quadriga.cg(A, B, M=A.T, callback=len, **options)[0], x)
    close(quadriga.solve(A[:, :2], B, **options).x, quadriga.solve(A[:, :2], B).x)
    skewed = (A + scipy.sparse.coo_matrix((np.full(81, 0.01), (np.zeros(81, int), np.arange(81))), A.shape)).tocsr()
    solver = quadriga.Solver(skewed, verify=True, **options)
    solver.update(2 * A)
    close(solver.solve(B).x, x / 2)


def check_local_systems():
    x, rows = np.linalg.solve(A.toarray(), B), own(81)
    for a in A[rows], A[rows].tocoo(), A.toarray()[rows], lambda part: A[rows] @ np.concatenate(COMM.allgather(part)):
        close(quadriga.solve(a, B[rows], rtol=1e-12, comm=COMM, local=True).x, x[rows])


def check_graphs():
    alone, shared = quadriga.Graph(GRAPH), quadriga.Graph(GRAPH, comm=COMM)
    for command, options in [("sssp", {"source": 0, "target": 9}), ("pagerank", {"personalize": {3: 1, 50: 2}}),
                             ("kcore", {}),
                             ("components", {}), ("walk", {"length": 4}), ("convert", {}), ("convert", {"to": "csr"})]:
        expected, found = (getattr(graph, command)(**options).datasets for graph in (alone, shared))
        for name in expected:
            close(found[name], expected[name])
    edges = np.array(GRAPH.nonzero())
    for local in (quadriga.Graph(GRAPH[own(60)], comm=COMM, local=True),
                  quadriga.Graph(edges[:, own(GRAPH.nnz)], GRAPH.data[own(GRAPH.nnz)], comm=COMM, local=True)):
        assert COMM.allreduce(len(local.vertex_id)) == 60
        close(local.sssp(0).distance, alone.sssp(0).distance[local.vertex_id])
    named = quadriga.Graph({"source": ["b", "a", "c"], "target": ["a", "c", "d"]}, comm=COMM)
    assert named.vertex_name.tolist() == list("abcd") and named.bfs("b").depth.tolist() == [1, 0, 2, 3]


def check_samples():
    alone, shared = quadriga.Graph(GRAPH), quadriga.Graph(GRAPH, comm=COMM)
    for options in ({"seeds": np.arange(5, 50), "weighted": True},
                    {"edge_seeds": np.array(GRAPH.nonzero())[:, ::9], "negatives": 2}):
        for expected, found in zip(*(graph.sample(fanout=[2, 2], batch_size=6, **options) for graph in (alone, shared)),
                                   strict=True):
            assert np.array_equal(found.edge_label_index, expected.edge_label_index)
            assert np.array_equal(found.edge_label, expected.edge_label)
            for name in "nodes", "edge_index", "edge_id", "weight":
                close(getattr(found.layer_1, name), getattr(expected.layer_1, name))


def check_skies():
    alm, maps, points = random_alm(6, 2, 3, spin=2), noise(3, 192), {"lon": noise(7), "lat": noise(7)}
    for function, arguments, options in [
            (sht.synthesis, [alm], {"nside": 4, "lmax": 8, "ordering": "nested"}), (sht.analysis, [maps], {}),
            (sht.evaluate, [alm, points], {}),
            (sht.smooth, [maps], {"fwhm": "9deg", "mask": np.arange(192) > 20}),
            (sht.simulate, [np.ones(3)], {"count": 2}),
            (sht.spectrum, [maps[0]], {"decouple": True, "bin": 3, "mask": np.arange(192) > 20}),
            (sht.wind, noise(2, 6, 12), {"grid": "gl", "energy": True, "radius": 1})]:
        expected, found = (function(*arguments, **options, full_output=True, comm=comm).datasets
                           for comm in (None, COMM))
        for name in expected:
            close(*(datasets[name]["TT"] if name == "cl" else datasets[name] for datasets in (found, expected)))
    whole, local = (sht.Plan("healpix:4", lmax=6, polarised=True, comm=COMM, local=local) for local in (False, True))
    close(whole.synthesis(alm), sht.synthesis(alm, nside=4))
    close(local.analysis(maps[:, local.local_pixels]), sht.analysis(maps, lmax=6)[:, local.local_coefficients])


def check_searches():
    calls = []

    def function(x):
        calls.append(x)
        return x @ x

    options = {"bounds": [(-1, 2)] * 3, "method": "de", "population": 24, "iterations": 10,
               "constraints": lambda x: 0.1 - x[0]}
    result = quadriga.minimize(function, comm=COMM, **options)
    assert COMM.allreduce(len(calls)) == result.evaluations == 240
    assert result.x.tolist() == quadriga.minimize(function, **options).x.tolist()
    assert quadriga.minimize(function, comm=COMM, callback=lambda _: LAST, **options).status == "stopped"
    fitted = quadriga.fit("y = a*t", {"t": B, "y": 2 * B}, "a", comm=COMM, evaluations=2000)
    assert fitted.parameters["a"] == pytest.approx(2)


def check_that_an_exception_on_one_rank_reaches_all():
    class Unpicklable(Exception):
        pass

    def failing(function, error=KeyError("the last rank")):
        def call(x):
            if LAST:
                raise error
            return function(x)
        return call

    for work in (lambda: quadriga.solve(failing(A.dot), B, comm=COMM),
                 lambda: quadriga.solve(A, B, precond=failing(A.dot), comm=COMM),
                 lambda: quadriga.cg(A, B, callback=failing(len), comm=COMM),
                 lambda: quadriga.minimize(failing(np.sum), [(0, 1)] * 2, comm=COMM),
                 lambda: quadriga.minimize(failing(np.sum), [(0, 1)] * 2, method="de", comm=COMM),
                 lambda: quadriga.minimize(failing(tuple), [(0, 1)] * 2, objectives=2, comm=COMM),
                 lambda: quadriga.minimize(np.sum, [(0, 1)], callback=failing(lambda _: None), comm=COMM)):
        with pytest.raises(KeyError, match="the last rank"):
            work()
    with pytest.raises(Unpicklable if LAST else RuntimeError, match="local"):
        quadriga.solve(failing(A.dot, Unpicklable("local")), B, comm=COMM)


def check_that_bad_input_on_one_rank_is_refused_on_all():
    wrong = A.copy()
    wrong.indptr[-1] += 10**6 * LAST
    rows = own(81)
    work = [lambda: quadriga.solve(A, "b" if LAST else B, comm=COMM), lambda: quadriga.solve(wrong, B, comm=COMM),
            lambda: quadriga.solve(A, B * (np.nan if LAST else 1), comm=COMM),
            lambda: quadriga.solve(A[rows], B[rows][LAST:], comm=COMM, local=True),
            lambda: quadriga.Graph(([0, 1, 2, -LAST], [1, 2, 3, 4]), comm=COMM),
            lambda: quadriga.solve(A, comm=MPI.COMM_NULL),
            lambda: quadriga.Graph(A, comm=COMM).sample([1, 2, 3, 99 * LAST]),
            lambda: sht.analysis(np.full(192, np.inf if LAST else 0), comm=COMM)]
    if COMM.size > 1:
        work += [lambda: quadriga.solve(A, B, rtol=0.1 + LAST, comm=COMM),
                 lambda: quadriga.solve(A[rows], B[rows], comm=COMM)]
    for one in work:
        with pytest.raises(ValueError):
            one()


def check_that_a_signal_to_one_rank_stops_all():
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.5 * LAST)
    with pytest.raises(KeyboardInterrupt):
        quadriga.minimize(function="rastrigin", method="de", iterations=10**9, comm=COMM)


def check_a_communicator_that_is_split_and_freed():
    half = COMM.Split(COMM.rank % 2)
    result = quadriga.solve(A, B * (1 + COMM.rank % 2), comm=half, rtol=1e-12)
    assert result.ranks == half.size
    half.Free()
    close(A @ result.x, B * (1 + COMM.rank % 2))


def check_arrays_on_the_gpu():
    if quadriga.backend != "cuda":
        return
    import cupy
    import cupyx.scipy.sparse
    close(quadriga.solve(cupyx.scipy.sparse.csr_matrix(A), cupy.asarray(B), rtol=1e-12, comm=COMM).x.get(),
          np.linalg.solve(A.toarray(), B))
    close(sht.analysis(cupy.asarray(noise(192)), comm=COMM).get(), sht.analysis(noise(192)))
    close(quadriga.Graph(cupyx.scipy.sparse.csr_matrix(GRAPH), comm=COMM).walk().walks.get(),
          quadriga.Graph(GRAPH).walk().walks)


if LAST:
    quadriga.solve(A)  # One rank has started Kokkos by itself.
for name, check in list(globals().items()):
    if name.startswith("check_"):
        check()
        if COMM.rank == 0:
            os.write(sys.stdout.fileno(), f"{name}\n".encode())
LIVE = quadriga.Solver(A, comm=COMM), quadriga.Graph(GRAPH, comm=COMM)
