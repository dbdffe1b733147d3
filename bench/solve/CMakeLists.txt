quadriga_program(bench-solve bench
  SOURCES product.cpp
  HOST main.cpp parse.cpp
  CUDA peer_cuda.cpp
  PORTABLE peer_portable.cpp
  LINK Quadriga::krylov_io fmt::fmt $<$<BOOL:${Kokkos_ENABLE_CUDA}>:CUDA::cusparse>)

pkg_check_modules(PETSC QUIET IMPORTED_TARGET PETSc)
if(PETSC_FOUND AND NOT Kokkos_ENABLE_CUDA)
  quadriga_program(bench-solve-petsc bench HOST petsc.cpp LINK PkgConfig::PETSC MPI::MPI_CXX)
endif()
