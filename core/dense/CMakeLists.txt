quadriga_library(dense
  SOURCES detail/gemv.cpp detail/magnitudes.cpp detail/vectors.cpp
  LINK Quadriga::runtime)
