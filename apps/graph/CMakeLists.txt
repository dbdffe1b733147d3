quadriga_program(quadriga-graph bin
  SOURCES bfs.cpp convert.cpp graph_command.cpp partition.cpp sample.cpp
  HOST main.cpp
  LINK Quadriga::app Quadriga::graph_io)
