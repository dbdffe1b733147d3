quadriga_program(quadriga-sht bin
  SOURCES analysis.cpp sky.cpp synthesis.cpp
  HOST main.cpp request.cpp
  LINK Quadriga::app Quadriga::sphere_io)
