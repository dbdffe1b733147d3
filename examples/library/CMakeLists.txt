# A project that uses Quadriga as a library. From an install:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=/prefix/of/quadriga
# Or from its source, with a Kokkos of your own:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=/prefix/of/kokkos -DQUADRIGA_GIT_URL=file:///path/to/quadriga
cmake_minimum_required(VERSION 3.22)
project(RoundTrip LANGUAGES CXX)

set(CMAKE_CXX_EXTENSIONS OFF) # Kokkos insists on it.
set(QUADRIGA_GIT_URL "" CACHE STRING "Build Quadriga from this repository, and do not look for an installed one")
set(QUADRIGA_GIT_TAG main CACHE STRING "The branch, tag or commit to build")
if(QUADRIGA_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Quadriga GIT_REPOSITORY ${QUADRIGA_GIT_URL} GIT_TAG ${QUADRIGA_GIT_TAG})
  FetchContent_MakeAvailable(Quadriga)
else()
  find_package(Quadriga 0.1 REQUIRED)
endif()

add_executable(round-trip round_trip.cpp)
# Quadriga::Quadriga is the whole library. Naming one part spares FetchContent building the others.
target_link_libraries(round-trip PRIVATE Quadriga::sphere)
