quadriga_program(quadriga-optimize bin SOURCES main.cpp LINK Quadriga::app Quadriga::optimize)
