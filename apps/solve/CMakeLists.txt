quadriga_program(quadriga-solve bin
  SOURCES load.cpp solve.cpp
  HOST advice.cpp main.cpp report.cpp
  LINK Quadriga::app Quadriga::krylov_io)
