quadriga_test(dense ALONE HOST factorizations_test.cpp LINK Quadriga::dense)
