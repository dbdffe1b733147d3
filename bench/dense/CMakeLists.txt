quadriga_program(bench-libraries bench
  SOURCES batched.cpp blas.cpp
  HOST main.cpp
  LINK Quadriga::krylov Kokkos::kokkoskernels fmt::fmt)
