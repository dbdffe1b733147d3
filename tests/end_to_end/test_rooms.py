"""The rules of docs/architecture.md, checked on the sources."""

import re

from conftest import ROOT

LEVELS = [["core/runtime"], ["core/device"], ["core/comm"], ["core/dense"], ["core/sparse"],
          ["core/krylov", "core/graph", "core/sphere", "core/optimize"], ["io"], ["apps"], ["python"]]
LEVEL = {room: level for level, rooms in enumerate(LEVELS) for room in rooms}


def room_of(path):
    return next(room for room in LEVEL if path.startswith(room + "/"))


def sources():
    """The path of each source file, and its text without comments."""
    paths = [path for room in LEVEL for path in (ROOT / room).rglob("*.[ch]pp")]
    assert len(paths) > 400
    return [(path.relative_to(ROOT).as_posix(), re.sub(r"//.*", "", path.read_text())) for path in paths]


def files_with(pattern):
    return {path for path, text in sources() if re.search(pattern, text)}


def test_a_room_includes_only_rooms_below_it_and_not_their_detail():
    for path, text in sources():
        for header in re.findall(r'#include "(?:quadriga/)?((?:core|io|apps|python)/[^"]+)"', text):
            if room_of(header) != room_of(path):
                assert LEVEL[room_of(header)] < LEVEL[room_of(path)], (path, header)
                assert not re.search("/(detail|backends)/", header), (path, header)


def test_the_top_of_a_room_holds_only_a_few_headers():
    for room in LEVEL.keys() - {"apps", "python"}:
        names = [path.name for path in (ROOT / room).iterdir() if path.is_file() and path.name != "CMakeLists.txt"]
        assert all(name.endswith(".hpp") for name in names) and 0 < len(names) <= 20, (room, names)


def test_only_comm_calls_mpi():
    assert {room_of(path) for path in files_with(r"\bMPI_[A-Z][a-z_]+\(")} == {"core/comm"}


def test_only_back_ends_call_cuda_hip_or_the_atomics_of_kokkos():
    callers = files_with(r"\b(cuda|cufft|hip)[A-Z]|\bcub::|__(shfl|ballot|sync|global__|device__)|Kokkos::atomic_")
    others = {path for path in callers if not path.startswith("core/device/backends/") and "_cuda." not in path}
    assert others == {"core/runtime/kokkos_compat.hpp"}


def test_no_header_has_a_lambda_for_both_host_and_device():
    """nvcc keeps its copier in each object file, and the linker may pick one that was never set."""
    assert {path for path in files_with("KOKKOS_LAMBDA") if path.endswith(".hpp")} == {"core/runtime/kokkos_compat.hpp"}
