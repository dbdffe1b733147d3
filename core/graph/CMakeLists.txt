quadriga_library(graph
  SOURCES advance.cpp batches.cpp bfs.cpp bfs_verify.cpp build.cpp frontier.cpp generate.cpp graph.cpp
          partition.cpp sample.cpp sample_verify.cpp vertex_ids.cpp
  LINK Quadriga::sparse_primitives)
