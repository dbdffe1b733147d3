quadriga_test(sphere
  SOURCES fields_test.cpp golden_test.cpp stages_test.cpp transform_test.cpp
  HOST direct_sum_test.cpp grid_test.cpp mollweide_test.cpp
  LINK Quadriga::sphere_io)

file(CONFIGURE OUTPUT default_data.hpp
  CONTENT "inline constexpr char const* default_data = R\"(@PROJECT_SOURCE_DIR@/../shared/data)\";\n" @ONLY)
target_include_directories(test-sphere SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
