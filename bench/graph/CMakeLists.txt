if(Kokkos_ENABLE_CUDA)
  set(peer peers_cuda.cpp)
else()
  set(peer peers_portable.cpp)
endif()
quadriga_program(bench-graph bench
  SOURCES ${peer} csr_to_coo.cpp kronecker.cpp reading.cpp
  HOST main.cpp
  LINK Quadriga::graph_io fmt::fmt $<$<BOOL:${Kokkos_ENABLE_CUDA}>:CUDA::cusparse>)

find_path(GRAPHBLAS_INCLUDE_DIR GraphBLAS.h PATH_SUFFIXES suitesparse)
find_library(GRAPHBLAS_LIBRARY graphblas)
if(GRAPHBLAS_INCLUDE_DIR AND GRAPHBLAS_LIBRARY AND NOT Kokkos_ENABLE_CUDA)
  quadriga_program(bench-graphblas bench SOURCES graphblas.cpp LINK Quadriga::graph fmt::fmt ${GRAPHBLAS_LIBRARY})
  target_include_directories(bench-graphblas SYSTEM PRIVATE ${GRAPHBLAS_INCLUDE_DIR})
endif()
