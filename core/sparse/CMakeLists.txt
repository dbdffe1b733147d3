quadriga_library(sparse_primitives
  SOURCES coo_to_csr.cpp fingerprint.cpp router.cpp
  CUDA csr_to_coo_cuda.cpp scan_cuda.cpp sort_cuda.cpp
  PORTABLE csr_to_coo_portable.cpp scan_portable.cpp sort_portable.cpp
  LINK Quadriga::runtime)

quadriga_library(sparse
  SOURCES algebra.cpp balance.cpp halo.cpp magnitudes.cpp matrix.cpp product.cpp rows.cpp
          detail/by_diagonals.cpp detail/by_rows.cpp detail/kokkos_kernels.cpp detail/numbering.cpp detail/runs.cpp
  CUDA detail/run_product_cuda.cpp
  PORTABLE detail/run_product_portable.cpp
  LINK Quadriga::sparse_primitives)
target_link_libraries(quadriga_sparse PRIVATE Kokkos::kokkoskernels)
