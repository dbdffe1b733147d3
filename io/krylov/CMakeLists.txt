quadriga_library(krylov_io SOURCES system.cpp LINK Quadriga::io Quadriga::krylov fmt::fmt)
