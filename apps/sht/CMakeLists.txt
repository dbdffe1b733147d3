quadriga_program(quadriga-sht bin
  SOURCES analysis.cpp batch_output.cpp from_maps.cpp grouping.cpp synthesis.cpp task.cpp
  HOST inputs.cpp main.cpp pictures.cpp
  LINK Quadriga::app Quadriga::sphere_io)
