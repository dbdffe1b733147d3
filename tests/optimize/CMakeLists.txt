quadriga_test(optimize SOURCES optimizer_test.cpp LINK Quadriga::optimize)
