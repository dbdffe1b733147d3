quadriga_library(sparse_primitives
  SOURCES coo_to_csr.cpp router.cpp
  CUDA csr_to_coo_cuda.cpp scan_cuda.cpp sort_cuda.cpp
  PORTABLE csr_to_coo_portable.cpp scan_portable.cpp sort_portable.cpp
  LINK Quadriga::runtime)

quadriga_library(sparse SOURCES halo.cpp matrix.cpp rows.cpp detail/runs.cpp LINK Quadriga::sparse_primitives)
