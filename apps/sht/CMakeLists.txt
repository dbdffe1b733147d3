quadriga_library(sht_app
  HOST batch_output.cpp commands.cpp definitions.cpp inputs.cpp jobs.cpp pictures.cpp products.cpp report.cpp run.cpp
  LINK Quadriga::app Quadriga::sphere_io)
quadriga_program(quadriga-sht bin HOST main.cpp LINK Quadriga::sht_app)
