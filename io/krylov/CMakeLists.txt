quadriga_library(krylov_io
  SOURCES matrix_file.cpp vector_file.cpp detail/to_device.cpp
  HOST detail/table.cpp
  LINK Quadriga::io Quadriga::krylov fmt::fmt)
