quadriga_library(krylov
  SOURCES operators/matrices.cpp operators/operator.cpp preconditioners/preconditioner.cpp driver/solver.cpp verify/verify.cpp
          methods/bicgstab.cpp methods/cg.cpp methods/gmres.cpp methods/lsmr.cpp methods/lsqr.cpp methods/minres.cpp methods/minres_qlp.cpp methods/single_reduction_cg.cpp
          ../dense/detail/vectors.cpp methods/basis.cpp driver/checks.cpp ../dense/detail/gemv.cpp driver/driver.cpp driver/engine.cpp
          driver/equilibration.cpp driver/plan.cpp driver/problem.cpp driver/pseudoinverse.cpp driver/refinement.cpp
          driver/restarts.cpp driver/row_errors.cpp driver/system.cpp
          preconditioners/aggregation.cpp preconditioners/amg.cpp preconditioners/chebyshev.cpp preconditioners/ilu.cpp preconditioners/incomplete_lu.cpp
          preconditioners/jacobi.cpp preconditioners/small_inverse.cpp
  HOST verify/reference.cpp
  LINK Quadriga::sparse)
