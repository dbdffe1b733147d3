quadriga_library(solve_app
  SOURCES load.cpp solve.cpp
  HOST advice.cpp report.cpp request.cpp
  LINK Quadriga::app Quadriga::krylov_io)
quadriga_program(quadriga-solve bin HOST main.cpp LINK Quadriga::solve_app)
