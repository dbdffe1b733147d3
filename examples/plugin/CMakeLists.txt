# An objective for quadriga-optimize, built against an install. Use the compiler that the install was built with.
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=/prefix/of/quadriga && cmake --build build
#   mpirun -n 2 quadriga-optimize --plugin build/thomson.so --plugin-arg 12
cmake_minimum_required(VERSION 3.22)
project(Thomson LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF) # Kokkos insists on it.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
find_package(Quadriga 0.1 REQUIRED) # It also finds the Kokkos that the programs use.

add_library(thomson MODULE thomson.cpp)
set_target_properties(thomson PROPERTIES PREFIX "")
target_link_libraries(thomson PRIVATE Quadriga::headers Kokkos::kokkos)
