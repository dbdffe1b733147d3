quadriga_library(krylov
  SOURCES cg.cpp matrices.cpp minres_qlp.cpp operator.cpp solver.cpp verify.cpp
          detail/algebra.cpp detail/dense_product.cpp
  LINK Quadriga::sparse)
