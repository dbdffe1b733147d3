quadriga_library(dense
  SOURCES detail/gemv.cpp detail/magnitudes.cpp detail/vectors.cpp
  HOST detail/factorizations.cpp
  LINK Quadriga::runtime)

# Eigen is only headers, so users of an installed library do not need it.
find_package(Eigen3 REQUIRED NO_MODULE)
target_link_libraries(quadriga_dense PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
set_source_files_properties(detail/factorizations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
