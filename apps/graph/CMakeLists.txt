quadriga_program(quadriga-graph bin
  SOURCES bfs.cpp centrality.cpp convert.cpp graph_command.cpp partition.cpp sample.cpp sssp.cpp structure.cpp
  HOST main.cpp
  LINK Quadriga::app Quadriga::graph_io)
