quadriga_test(io
  HOST chart_test.cpp hdf5_test.cpp matrix_market_test.cpp named_columns_test.cpp saved_text_test.cpp text_test.cpp
  LINK Quadriga::graph_io Quadriga::krylov_io Quadriga::plot Quadriga::sphere_io ZLIB::ZLIB)
