quadriga_library(optimize
  SOURCES bees.cpp bees_simple.cpp built_in.cpp landscape.cpp optimizer.cpp detail/ranking.cpp
  HOST verify.cpp
  LINK Quadriga::runtime)
