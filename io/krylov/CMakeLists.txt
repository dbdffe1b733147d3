quadriga_library(io_krylov SOURCES system.cpp LINK Quadriga::io Quadriga::krylov fmt::fmt)
