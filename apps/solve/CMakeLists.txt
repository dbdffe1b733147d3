quadriga_program(quadriga-solve bin SOURCES main.cpp LINK Quadriga::app Quadriga::io_krylov)
