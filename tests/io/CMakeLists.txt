quadriga_test(io HOST hdf5_test.cpp matrix_market_test.cpp text_test.cpp LINK Quadriga::io ZLIB::ZLIB)
