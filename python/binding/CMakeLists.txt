# One shared library with all of Quadriga, whose interface has nothing of Python, Kokkos or MPI.
quadriga_optimize_lightly()
add_library(quadriga_binding SHARED)
_quadriga_configure(quadriga_binding)
target_include_directories(quadriga_binding PRIVATE ${PROJECT_SOURCE_DIR})
target_sources(quadriga_binding PRIVATE
  arrays.cpp call.cpp epoch.cpp graph.cpp matrices.cpp operator_solver.cpp plan.cpp runtime.cpp search.cpp sky.cpp
  sky_parts.cpp sky_request.cpp solver.cpp steps.cpp)
target_link_libraries(quadriga_binding PRIVATE
  Quadriga::solve_app Quadriga::graph_app Quadriga::sht_app Quadriga::optimize_app Quadriga::krylov_c)
# A process may have another Kokkos, whose symbols must not meet ours.
target_link_options(quadriga_binding PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
set_target_properties(quadriga_binding PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD_BATCH_SIZE 0)
