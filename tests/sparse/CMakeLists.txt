include(primitives.cmake)
