quadriga_library(matrix_io SOURCES device_items.cpp sparse_arrays.cpp LINK Quadriga::io Quadriga::sparse)
target_link_libraries(quadriga_matrix_io PRIVATE fmt::fmt)
