quadriga_library(sparse_primitives
  SOURCES detail/coo_to_csr.cpp ../comm/detail/fingerprint.cpp ../comm/detail/router.cpp
  CUDA detail/csr_to_coo_cuda.cpp ../device/backends/cuda/scan.cpp ../device/backends/cuda/sort.cpp
  PORTABLE detail/csr_to_coo_portable.cpp ../device/backends/portable/scan.cpp ../device/backends/portable/sort.cpp
  LINK Quadriga::runtime)

quadriga_library(sparse
  SOURCES detail/algebra.cpp detail/balance.cpp ../comm/detail/halo.cpp detail/magnitudes.cpp detail/matrix.cpp detail/spgemm.cpp detail/rows.cpp
          detail/by_diagonals.cpp detail/by_rows.cpp detail/kokkos_kernels.cpp detail/numbering.cpp detail/runs.cpp
  CUDA detail/run_product_cuda.cpp
  PORTABLE detail/run_product_portable.cpp
  LINK Quadriga::sparse_primitives)
target_link_libraries(quadriga_sparse PRIVATE Kokkos::kokkoskernels)
