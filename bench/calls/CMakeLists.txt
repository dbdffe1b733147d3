quadriga_program(bench-calls bench
  SOURCES main.cpp
  LINK Quadriga::krylov Quadriga::graph Quadriga::sphere Quadriga::optimize fmt::fmt)
