include(primitives.cmake)

quadriga_library(sparse SOURCES halo.cpp matrix.cpp rows.cpp detail/runs.cpp LINK Quadriga::sparse_primitives)
