quadriga_library(graph_app
  SOURCES bfs.cpp centrality.cpp communities.cpp convert.cpp graph_command.cpp graph_input.cpp measure.cpp
          partition.cpp sample.cpp sssp.cpp structure.cpp walk.cpp
  LINK Quadriga::app Quadriga::graph_io)
quadriga_program(quadriga-graph bin HOST main.cpp LINK Quadriga::graph_app)
