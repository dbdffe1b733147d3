quadriga_library(krylov
  SOURCES matrices.cpp operator.cpp preconditioner.cpp solver.cpp verify.cpp
          bicgstab.cpp cg.cpp gmres.cpp lsmr.cpp lsqr.cpp minres.cpp minres_qlp.cpp single_reduction_cg.cpp
          detail/algebra.cpp detail/basis.cpp detail/checks.cpp detail/dense_product.cpp detail/driver.cpp detail/engine.cpp
          detail/equilibration.cpp detail/plan.cpp detail/problem.cpp detail/pseudoinverse.cpp detail/refinement.cpp
          detail/restarts.cpp detail/row_errors.cpp
          precond/aggregation.cpp precond/amg.cpp precond/chebyshev.cpp precond/ilu.cpp precond/incomplete_lu.cpp
          precond/jacobi.cpp precond/small_inverse.cpp
  HOST detail/reference.cpp
  LINK Quadriga::sparse)
