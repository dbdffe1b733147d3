quadriga_library(krylov
  SOURCES cg.cpp matrices.cpp minres_qlp.cpp operator.cpp solver.cpp verify.cpp
          detail/algebra.cpp detail/dense_product.cpp
  HOST detail/reference.cpp
  LINK Quadriga::sparse)
