quadriga_program(bench-graph bench
  SOURCES csr_to_coo.cpp kronecker.cpp
  HOST main.cpp
  CUDA peers_cuda.cpp
  PORTABLE peers_portable.cpp
  LINK Quadriga::graph_io fmt::fmt $<$<BOOL:${Kokkos_ENABLE_CUDA}>:CUDA::cusparse>)
