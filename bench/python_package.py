"""Measures what the Python package adds: to small calls, to a large solve, and to an epoch of training.

The package must be importable. The arrays are CuPy's and PyTorch's on a GPU, and the epoch needs PyTorch Geometric.
"""

import functools
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from typing import Any

import harness
import numpy as np
import quadriga
import scipy.sparse

ON_GPU = quadriga.backend == "cuda"
xp = harness.installed("cupy") if ON_GPU else np
sparse = harness.installed("cupyx.scipy.sparse") if ON_GPU else scipy.sparse


def wait() -> None:
    if ON_GPU:
        xp.cuda.Device().synchronize()


def poisson3d(side: int) -> Any:
    """The matrix of gen:poisson3d."""
    rows = xp.arange(side**3, dtype=np.int32)[:, None]
    steps = xp.asarray([-side**2, -side, -1, 0, 1, side, side**2], dtype=np.int32)
    coordinate = rows // xp.maximum(abs(steps), 1) % side + xp.sign(steps)
    inside = (coordinate >= 0) & (coordinate < side)
    offsets = xp.concatenate([xp.zeros(1, np.int32), inside.sum(1).cumsum().astype(np.int32)])
    values = xp.broadcast_to(xp.where(steps == 0, 6.0, -1.0), inside.shape)[inside]
    return sparse.csr_matrix((values, (rows + steps)[inside], offsets), shape=(side**3, side**3))


def small_calls() -> None:
    """Beside the same calls of the library, in bench/calls."""
    printed = subprocess.check_output([arguments.bin.parent / "bench/bench-calls"], text=True)
    own = {name: float(seconds) for name, seconds in map(str.split, printed.splitlines())}
    a, b, alm, sky = poisson3d(4), xp.ones(64), xp.zeros(45, complex), xp.zeros((9, 18))
    solver, plan = quadriga.Solver(a, precond="none"), quadriga.sht.Plan(lmax=8)
    graph = quadriga.Graph("gen:grid:4", like=b)
    calls: dict[str, Callable[[], object]] = {
        "Solver.solve": lambda: solver.solve(b),
        "Graph.bfs": lambda: graph.bfs(0),
        "Graph.pagerank": graph.pagerank,
        "Plan.synthesis": lambda: plan.synthesis(alm),
        "solve": lambda: quadriga.solve(a, b, precond="none"),
        "sht.analysis": lambda: quadriga.sht.analysis(sky, grid="gl"),
        "minimize": lambda: quadriga.minimize("x1^2", [(-1, 2)], method="de", iterations=1)}
    harness.print_row("Call", "The library's microseconds", "Python's", "Added")
    for name, call in calls.items():
        whole = harness.median_seconds(call, lambda: None, 200)
        harness.print_row(name, *(f"{1e6 * seconds:.0f}" for seconds in (own[name], whole, whole - own[name])))


def large_solve(side: int) -> None:
    """A Solver's solves stand beside the program's repeats, and a whole solve beside its set-up and first solve."""
    a, b = poisson3d(side), xp.ones(side**3)
    harness.print_row(f"CG on gen:poisson3d:{side}", "Iterations", "The program's seconds", "Python's", "Ratio")
    for precond in "none", "amg":
        words = [f"gen:poisson3d:{side}", "--method=cg", f"--precond={precond}"]
        repeated = harness.run(arguments, "quadriga-solve", *words)
        once = json.loads(subprocess.check_output([arguments.bin / "quadriga-solve", *words, "--json"]))["seconds"]
        solver = quadriga.Solver(a, method="cg", precond=precond)
        if solver.solve(b).iterations != repeated["iterations"]:
            raise SystemExit("the package and the program differ in their iterations")
        calls = {"Solver.solve": (repeated["seconds"]["compute"], functools.partial(solver.solve, b)),
                 "solve": (once["setup"] + once["compute"],
                           functools.partial(quadriga.solve, a, b, method="cg", precond=precond))}
        for name, (own, call) in calls.items():
            whole = harness.median_seconds(call, wait, arguments.repeat)
            harness.print_row(f"{name}, precond={precond}", str(repeated["iterations"]), f"{own:.4f}", f"{whole:.4f}",
                              f"{whole / own:.3f}")


def training(scale: int) -> None:
    """Two layers of GraphSAGE, with 128 features and 256 hidden ones, on a tenth of the vertices."""
    torch, layers = harness.installed("torch"), harness.installed("torch_geometric.nn")
    device = "cuda" if ON_GPU else "cpu"
    features, labels = torch.randn(2**scale, 128, device=device), torch.randint(40, (2**scale,), device=device)
    graph = quadriga.Graph(f"gen:kronecker:{scale}", like=features)
    seeds = graph.vertex_id[::10]
    model = torch.nn.ModuleList([layers.SAGEConv(128, 256), layers.SAGEConv(256, 40)]).to(device)
    optimizer = torch.optim.Adam(model.parameters())

    def epoch(batches: Callable[[], Iterable[Any]]) -> tuple[float, float]:
        """Its seconds, and those spent outside the training steps."""
        wait()
        start, in_steps = time.perf_counter(), 0.0
        for batch in batches():
            step_start = time.perf_counter()
            x = features[batch.layers[-1].nodes]
            for convolution, layer in zip(model, reversed(batch.layers)):
                x = convolution((x if convolution is model[0] else x.relu_(), x[:layer.size[1]]), layer.edge_index)
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(x, labels[batch.seeds]).backward()
            optimizer.step()
            in_steps += time.perf_counter() - step_start
        waiting = time.perf_counter() - start - in_steps
        wait()
        return time.perf_counter() - start, waiting

    def median(batches: Callable[[], Iterable[Any]]) -> tuple[float, float]:
        return statistics.median_low([epoch(batches) for _ in range(1 + arguments.repeat)][1:])

    harness.print_row(f"GraphSAGE on gen:kronecker:{scale}", "Batches", "Seconds", "Waiting",
                      "With the batches at hand")
    for method in "labor", "neighbor":
        def sample() -> Any:
            return graph.sample(seeds, fanout=[10, 10], batch_size=1024, shuffle=True, method=method)

        ready = list(sample())
        seconds, waiting = median(sample)
        harness.print_row(method, str(len(ready)), f"{seconds:.3f}", f"{waiting / seconds:.1%}",
                          f"{median(lambda: ready)[0]:.3f}")


arguments = harness.parse_arguments(__doc__)
small_calls()
large_solve(256 if ON_GPU else 48)
if harness.installed("torch_geometric"):
    training(22 if ON_GPU else 15)
