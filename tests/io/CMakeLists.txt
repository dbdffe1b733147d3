quadriga_test(io HOST chart_test.cpp hdf5_test.cpp matrix_market_test.cpp text_test.cpp
  LINK Quadriga::plot ZLIB::ZLIB)
