quadriga_library(table_io
  HOST table_file.cpp detail/text_table.cpp
  LINK Quadriga::io Quadriga::expression)
target_link_libraries(quadriga_table_io PRIVATE fmt::fmt HDF5::HDF5)

quadriga_library(optimize_io
  SOURCES plugin_file.cpp
  LINK Quadriga::table_io Quadriga::optimize ${CMAKE_DL_LIBS})
