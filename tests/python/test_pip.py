"""What pip installs, used from outside the checkout. It compiles only the module, and takes the rest from the build."""

import importlib.util
import shutil
import sys

import pytest
import quadriga
from conftest import BIN, ROOT

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("scikit_build_core"), reason="needs scikit-build-core")

FOUR_JOBS = """
import importlib.metadata, numpy as np, quadriga
assert np.allclose(quadriga.solve([[2, 1], [1, 3]], [4, 7]).x, [1, 2])
assert quadriga.Graph(([0, 1], [1, 2]), [0.5, 2]).sssp(0).distance.tolist() == [0, 0.5, 2.5]
assert np.allclose(quadriga.sht.analysis(np.ones(192), lmax=2), [(4 * np.pi)**0.5, 0, 0, 0, 0, 0], atol=1e-6)
assert np.allclose(quadriga.minimize(lambda x: (x[0] - 1)**2, [(-3, 3)]).x, 1, atol=1e-4)
print(quadriga.__file__, importlib.metadata.version("quadriga"))
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libquadriga" in line})
"""


@pytest.fixture
def pip(launch):
    def run(*words):
        done = launch(sys.executable, "-m", "pip", *words, "--no-index", "--no-deps", "--no-build-isolation",
                      "--no-cache-dir", environment={"QUADRIGA_BUILD": str(BIN.parent)})
        assert done.code == 0, done.stdout + done.stderr

    return run


def check_install(launch, site):
    done = launch(sys.executable, "-c", FOUR_JOBS, environment={"PYTHONPATH": str(site)})
    assert done.code == 0, done.stderr
    package = site / "quadriga"
    assert done.stdout.split() == [f"{package}/__init__.py", quadriga.__version__, f"{package}/libquadriga_binding.so"]
    assert (package / "py.typed").is_file() and (package / "_native.pyi").is_file()
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"quadriga"}


def test_a_wheel(launch, pip, tmp_path):
    pip("wheel", ROOT)
    pip("install", "--target", "site", *tmp_path.glob("quadriga-*.whl"))
    check_install(launch, tmp_path / "site")


def test_a_git_url(launch, pip, tmp_path):
    # A repository of the working tree, so that what is not yet committed is tested too.
    origin = tmp_path / "origin"
    shutil.copytree(ROOT, origin, ignore=lambda folder, names: {"build", ".git"} if folder == str(ROOT) else ())
    for words in "init", "add .", "-c user.name=test -c user.email= commit --no-gpg-sign -m Copy":
        assert launch("git", *words.split(), cwd=origin).code == 0
    pip("install", "--target", "site", f"git+{origin.as_uri()}")
    shutil.rmtree(origin)
    check_install(launch, tmp_path / "site")
