"""Threads, signals, forks and exits, and arguments that make no sense."""

import concurrent.futures
import gc
import os
import signal
import subprocess
import sys
import warnings

import numpy as np
import pytest
import quadriga
from problems import noise, poisson, random_alm, random_graph
from quadriga import sht

A = poisson(8)
B = noise(64)

# Each would take long. The signal comes from another thread of Python's, which runs only if the GIL is released.
ENDLESS = {
    "solve": "quadriga.solve(line, method='cg', max_iterations=10**9)",
    "graph": "quadriga.Graph('gen:grid:100').pagerank(iterations=10**9)",
    "sht": "quadriga.sht.analysis(np.ones(12 * 128**2), iterations=10**6)",
    "optimize": "quadriga.minimize(function='rastrigin', method='de', iterations=10**9)",
}
LINE = "import scipy.sparse; line = scipy.sparse.diags([-1, 2.0, -1], [-1, 0, 1], (10**6, 10**6), 'csr')\n"


def test_ctrl_c_stops_each_kind_of_work_and_the_next_call_works(script):
    works = ", ".join(f"({name!r}, lambda: {work})" for name, work in ENDLESS.items())
    done = script(LINE + f"""if True:
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        quadriga.solve(np.eye(2))
        for name, work in {works}:
            threading.Timer(0.4, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                work()
            except KeyboardInterrupt:
                print(name, quadriga.solve(np.eye(1) * 2).x[0])""")
    assert done.stdout.split("\n") == [f"{name} 0.5" for name in ENDLESS] + [""]


def test_long_work_shows_its_progress_on_a_terminal():
    controller, terminal = os.openpty()
    with subprocess.Popen([sys.executable, "-c", "import quadriga; " + ENDLESS["graph"]], stderr=terminal) as child:
        with open(controller, "rb", buffering=0) as screen, open(terminal, "rb"):
            shown = b""
            try:
                signal.alarm(100)
                while b"iterations" not in shown:
                    shown += screen.read(1000)
            finally:
                signal.alarm(0)
                child.kill()
    assert b"of 1000000000 iterations" in shown


def test_any_thread_may_call():
    graph, plan = quadriga.Graph(random_graph()), sht.Plan(lmax=8)
    work = [lambda: quadriga.solve(A, B).x, lambda: quadriga.solve(A.dot, B).x,
            lambda: quadriga.Graph(A).pagerank().score,
            lambda: sht.synthesis(random_alm(8)),
            lambda: quadriga.minimize(lambda x: x @ x, [(-1, 2)] * 2, evaluations=50).x]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda one: one(), 4 * work))
        assert pool.submit(graph.degree).result().degree.sum() == 2 * graph.edges
        assert pool.submit(plan.synthesis, random_alm(8)).result().shape == plan.map_shape
    for one, expected in zip(found, 4 * [one() for one in work]):
        np.testing.assert_allclose(one, expected, atol=1e-12)


def test_a_function_may_call_the_library_but_not_its_own_solver():
    inner = quadriga.Solver(A, rtol=1e-12)

    def inverse(x):
        gc.collect(0)
        return inner.solve(x).x

    np.testing.assert_allclose(quadriga.solve(inverse, B, rtol=1e-9).x, A @ B, atol=1e-6)
    solvers = []
    solvers.append(quadriga.Solver(lambda x: solvers[0].solve(x).x if solvers else x, shape=(3, 3)))
    with pytest.raises(RuntimeError, match="in the middle of another call"):
        solvers[0].solve([1, 2, 3])


LIVE = """
a = np.eye(3)
solver, graph, plan = quadriga.Solver(a), quadriga.Graph("gen:grid:9"), quadriga.sht.Plan(lmax=4)
x, batches, optimizer = solver.solve().x, iter(graph.sample(batch_size=1)), quadriga.Optimizer([(0, 1)])
cycle = [solver, graph, plan, x, next(batches), batches, optimizer]
cycle.append(cycle)
"""
IN_A_THREAD = "import threading, time; threading.Thread(target=lambda: {}, daemon=True).start(); time.sleep(0.2)"


@pytest.mark.parametrize("ending, code", [
    ("", 0), ("raise SystemExit(5)", 5), ("import atexit; atexit.register(solver.solve)", 0),
    ("quadriga.minimize(lambda x: exit(6), [(0, 1)])", 6),
    ("import ctypes; ctypes.pythonapi.Py_IncRef(ctypes.py_object(cycle))", 0),
    (IN_A_THREAD.format(ENDLESS["optimize"]), 0),
    (IN_A_THREAD.format("quadriga.minimize(lambda x: x[0], [(0, 1)], method='de', iterations=10**9)"), 0)],
    ids=["end", "exit", "atexit", "in-a-function", "leaked", "busy-thread", "thread-in-a-function"])
def test_exiting_with_live_objects_is_silent(script, ending, code):
    assert script(LIVE + ending, code).stderr == ""


@pytest.mark.parametrize("first", [True, False])
def test_mpi4py_may_start_or_end_mpi(script, first):
    pytest.importorskip("mpi4py")
    done = script("from mpi4py import MPI\n" * first + LIVE + """
from mpi4py import MPI
assert quadriga.solve(a, comm=MPI.COMM_WORLD).ranks == 1
MPI.Finalize()
del graph, plan, cycle[:]
try:
    solver.solve()
except RuntimeError as error:
    print(error, x.sum())""")
    assert done.stdout == "MPI has been finalised, and Quadriga needs it 3.0\n" and done.stderr == ""


def test_a_forked_child_is_told_to_spawn(script):
    done = script("""if True:
        import os, sys
        x = quadriga.solve(np.eye(2)).x
        if os.fork() == 0:
            del x
            try:
                quadriga.solve(np.eye(2))
            except RuntimeError as error:
                sys.exit(print(error))
        print(os.wait()[1], quadriga.solve(np.eye(2)).status)""")
    assert "'spawn'\n0 converged" in done.stdout


def test_only_numpy_is_imported(script):
    script("import sys; quadriga.solve([[1]]); assert not {'scipy', 'torch', 'mpi4py', 'pandas'} & set(sys.modules)")


NONSENSE = [None, -1, 0, 2**70, np.nan, 1j, "", "\0", "\udc80", b"x", [], [[]], [None], {}, {"a": 1}, object(), print,
            np.zeros((0, 2)), np.full((2, 2), -1), np.full(12, 1e308), np.array(3.0), np.zeros((2, 2, 2), "U1")]
CALLS = {
    "solve": (quadriga.solve, {"a": A, "b": B},
              "x0 precond precond_matrix coordinates near_null fields restart shift comm local shape"),
    "solver": (lambda a, values, b: (solver := quadriga.Solver(a), solver.update(values), solver.solve(b)),
               {"a": A, "values": A.data, "b": B}, ""),
    "gmres": (quadriga.gmres, {"A": A, "b": B}, "x0 M maxiter restart rtol callback"),
    "graph": (quadriga.Graph, {"graph": np.array(A.nonzero())}, "weights vertices format like bipartite"),
    "pagerank": (lambda **options: quadriga.Graph(A).pagerank(**options), {}, "personalize seed"),
    "sample": (lambda **options: list(quadriga.Graph(A).sample(**options)), {},
               "seeds edge_seeds fanout batch_size like"),
    "synthesis": (sht.synthesis, {"alm": random_alm(4)}, "lmax mmax nside grid spin chunk"),
    "spectrum": (sht.spectrum, {"maps": noise(192), "decouple": True, "bin": 2}, "map2 mask mask2 beam beam2 ordering"),
    "simulate": (sht.simulate, {"spectra": np.ones(5)}, "count beam spin"),
    "evaluate": (sht.evaluate, {"alm": random_alm(4), "points": {"lon": [0], "lat": [0]}}, "adjoint"),
    "plan": (lambda alm, **options: sht.Plan(**options).synthesis(alm), {"alm": random_alm(4), "lmax": 4},
             "grid batch polarised"),
    "minimize": (quadriga.minimize, {"fun": np.sum, "bounds": [(0, 1)], "evaluations": 9},
                 "constraints callback objectives x0 dim"),
    "fit": (quadriga.fit, {"model": "y = b1*t", "data": {"t": B, "y": B}, "evaluations": 99}, "parameters sigma"),
}


@pytest.mark.parametrize("name", CALLS)
def test_nonsense_in_any_argument_gives_a_result_or_an_error(name):
    function, good, others = CALLS[name]
    function(**good)
    refused = 0
    for argument in [*good, *others.split()]:
        for value in NONSENSE:
            if argument == "evaluations" and value is None:
                continue
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    function(**{**good, argument: value})
            except (ValueError, TypeError):
                refused += 1
    assert refused > len(NONSENSE)
