quadriga_program(quadriga-solve bin SOURCES main.cpp LINK Quadriga::app Quadriga::krylov_io)
