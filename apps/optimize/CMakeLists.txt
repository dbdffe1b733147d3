quadriga_program(quadriga-optimize bin
  SOURCES search.cpp
  HOST main.cpp plugin_output.cpp problem.cpp report.cpp request.cpp
  LINK Quadriga::app Quadriga::optimize_io)
