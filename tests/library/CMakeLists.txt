quadriga_test(library
  SOURCES released_docs_test.cpp run_control_test.cpp
  LINK Quadriga::krylov_io Quadriga::graph_io Quadriga::sphere_io Quadriga::optimize_io)
# It must compile with no more than the headers that it names.
set_source_files_properties(released_docs_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

quadriga_program(library-defaults tests
  SOURCES defaults.cpp
  LINK Quadriga::krylov_io Quadriga::graph_io Quadriga::sphere_io Quadriga::optimize_io)
