quadriga_program(quadriga-sht bin
  SOURCES analysis.cpp batch_output.cpp from_maps.cpp synthesis.cpp task.cpp
  HOST main.cpp pictures.cpp request.cpp
  LINK Quadriga::app Quadriga::sphere_io)
