quadriga_test(krylov
  SOURCES operator_test.cpp preconditioner_test.cpp resume_test.cpp scaling_test.cpp singular_test.cpp solver_test.cpp
  LINK Quadriga::krylov)
