if(Kokkos_ENABLE_CUDA)
  set(peer peer_cuda.cpp)
else()
  set(peer peer_portable.cpp)
endif()
quadriga_program(bench-solve bench
  SOURCES ${peer} product.cpp
  HOST main.cpp parse.cpp
  LINK Quadriga::krylov_io fmt::fmt $<$<BOOL:${Kokkos_ENABLE_CUDA}>:CUDA::cusparse>)

pkg_check_modules(PETSC QUIET IMPORTED_TARGET PETSc)
if(PETSC_FOUND AND NOT Kokkos_ENABLE_CUDA)
  quadriga_program(bench-solve-petsc bench HOST petsc.cpp LINK PkgConfig::PETSC MPI::MPI_CXX)
endif()
