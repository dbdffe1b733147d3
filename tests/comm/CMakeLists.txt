quadriga_test(comm SOURCES exchange_test.cpp)
