quadriga_library(optimize_app
  SOURCES search.cpp
  HOST fit_report.cpp parameters.cpp plugin_output.cpp problem.cpp report.cpp request.cpp simulate.cpp
  LINK Quadriga::app Quadriga::optimize_io)
quadriga_program(quadriga-optimize bin HOST main.cpp LINK Quadriga::optimize_app)
