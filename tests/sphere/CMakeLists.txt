quadriga_test(sphere DATA
  SOURCES fields_test.cpp golden_test.cpp stages_test.cpp transform_test.cpp
  HOST direct_sum_test.cpp grid_test.cpp mollweide_test.cpp
  LINK Quadriga::sphere_io)
