quadriga_program(quadriga-sht bin
  HOST batch_output.cpp inputs.cpp main.cpp pictures.cpp products.cpp report.cpp run.cpp
  LINK Quadriga::app Quadriga::sphere_io)
