quadriga_library(graph
  SOURCES algorithms/betweenness.cpp algorithms/bfs.cpp algorithms/cdlp.cpp algorithms/components.cpp
          algorithms/gather.cpp algorithms/graph500.cpp algorithms/kcore.cpp algorithms/label_agreement.cpp
          algorithms/oriented.cpp algorithms/pagerank.cpp algorithms/partition.cpp algorithms/pending.cpp
          algorithms/sssp.cpp algorithms/statistics.cpp algorithms/triangles.cpp sampling/batches.cpp
          sampling/inclusion.cpp sampling/sample.cpp sampling/saved_sample.cpp
          storage/arc_keys.cpp storage/build.cpp storage/copies.cpp
          storage/generate.cpp storage/graph.cpp storage/local_graph.cpp storage/repeats.cpp storage/roots.cpp
          storage/vertex_ids.cpp traversal/advance.cpp traversal/bit_halo.cpp
          traversal/frontier.cpp verify/betweenness.cpp verify/bfs.cpp
          verify/cdlp.cpp verify/components.cpp verify/kcore.cpp verify/pagerank.cpp verify/partition.cpp
          verify/sample.cpp verify/sssp.cpp verify/triangles.cpp
  HOST algorithms/metis.cpp
  LINK Quadriga::sparse)
