# What the library needs. This file is installed too, and find_package(Quadriga) runs it in the user's project.

find_package(Kokkos REQUIRED)
if(Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Quadriga needs Kokkos 3.4 or later; found ${Kokkos_VERSION}")
endif()
find_package(KokkosKernels REQUIRED)
if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "Quadriga needs parallel HDF5, but found a serial one in ${HDF5_INCLUDE_DIRS}; set HDF5_ROOT")
endif()

find_package(fmt REQUIRED)
if(Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  # fmt 9 turns constexpr off for nvcc, yet in C++20 still checks its format strings at compile time.
  set_property(TARGET fmt::fmt APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS FMT_USE_CONSTEXPR=1)
endif()
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PNG REQUIRED)

# These two come with no CMake package.
if(NOT TARGET Random123::Random123)
  find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
  add_library(Random123::Random123 INTERFACE IMPORTED)
  target_include_directories(Random123::Random123 INTERFACE ${RANDOM123_INCLUDE_DIR})
endif()
if(NOT TARGET METIS::METIS)
  find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
  find_library(METIS_LIBRARY metis REQUIRED)
  add_library(METIS::METIS INTERFACE IMPORTED)
  target_include_directories(METIS::METIS INTERFACE ${METIS_INCLUDE_DIR})
  target_link_libraries(METIS::METIS INTERFACE ${METIS_LIBRARY})
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(CFITSIO REQUIRED IMPORTED_TARGET cfitsio)
pkg_check_modules(LZF IMPORTED_TARGET liblzf)
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL|OPENMPTARGET|OPENACC")
  pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3)
endif()
