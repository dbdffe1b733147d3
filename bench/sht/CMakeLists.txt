pkg_check_modules(SHARP QUIET IMPORTED_TARGET libsharp)
find_library(SHTNS_LIBRARY shtns_cuda)
find_path(SHTNS_INCLUDE_DIR shtns_cuda.h)
if(Kokkos_ENABLE_CUDA AND SHTNS_LIBRARY AND SHTNS_INCLUDE_DIR)
  find_library(FFTW_LIBRARY fftw3 REQUIRED)
  include_directories(SYSTEM ${SHTNS_INCLUDE_DIR})
  set(device_peer peer_shtns.cpp)
  set(peer_library ${SHTNS_LIBRARY} ${FFTW_LIBRARY} CUDA::cufft CUDA::cudart CUDA::nvrtc CUDA::cuda_driver)
elseif(SHARP_FOUND)
  set(peer peer_libsharp.cpp)
  set(peer_library PkgConfig::SHARP)
else()
  set(peer peer_none.cpp)
endif()
quadriga_program(bench-sht bench
  SOURCES main.cpp ${device_peer}
  HOST report.cpp workload.cpp ${peer}
  LINK Quadriga::sphere_io fmt::fmt ${peer_library})
