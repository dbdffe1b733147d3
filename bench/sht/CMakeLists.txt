pkg_check_modules(SHARP QUIET IMPORTED_TARGET libsharp)
if(SHARP_FOUND)
  set(peer peer_libsharp.cpp)
  set(peer_library PkgConfig::SHARP)
else()
  set(peer peer_none.cpp)
endif()
quadriga_program(bench-sht bench
  SOURCES main.cpp
  HOST report.cpp workload.cpp ${peer}
  LINK Quadriga::sphere_io fmt::fmt ${peer_library})
