quadriga_library(sphere_io
  SOURCES detail/scatter.cpp
  HOST coefficient_file.cpp map_file.cpp results.cpp ring_weights.cpp settings.cpp
       detail/fits_table.cpp detail/fits_map.cpp detail/hdf5_layout.cpp detail/hdf5_map.cpp
  LINK Quadriga::io Quadriga::sphere)
target_link_libraries(quadriga_sphere_io PRIVATE fmt::fmt PkgConfig::CFITSIO)
