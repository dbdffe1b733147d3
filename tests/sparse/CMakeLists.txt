quadriga_test(sparse-primitives SOURCES primitives_test.cpp LINK Quadriga::sparse_primitives)
