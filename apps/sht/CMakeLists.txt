quadriga_program(quadriga-sht bin
  SOURCES analysis.cpp from_maps.cpp synthesis.cpp task.cpp
  HOST main.cpp request.cpp
  LINK Quadriga::app Quadriga::sphere_io)
