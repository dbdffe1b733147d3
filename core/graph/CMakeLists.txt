# The graph and the operators. The algorithms are a library of their own, so that a unity build can use two cores.
quadriga_library(graph_base
  SOURCES traversal/advance.cpp storage/build.cpp traversal/frontier.cpp storage/generate.cpp storage/graph.cpp storage/roots.cpp algorithms/statistics.cpp storage/vertex_ids.cpp
          storage/arc_keys.cpp storage/local_graph.cpp storage/repeats.cpp
  LINK Quadriga::sparse_primitives)
if(Kokkos_ENABLE_CUDA AND QUADRIGA_CUDA_KERNELS)
  # The operators are templates, so their tuned form is a header, which detail/blocks.hpp picks by this.
  target_compile_definitions(quadriga_graph_base PUBLIC QUADRIGA_GRAPH_CUDA_BLOCKS)
endif()

quadriga_library(graph
  SOURCES sampling/batches.cpp algorithms/betweenness.cpp verify/betweenness.cpp algorithms/bfs.cpp verify/bfs.cpp algorithms/cdlp.cpp verify/cdlp.cpp
          algorithms/components.cpp verify/components.cpp algorithms/graph500.cpp algorithms/kcore.cpp verify/kcore.cpp algorithms/pagerank.cpp verify/pagerank.cpp
          algorithms/partition.cpp verify/partition.cpp sampling/sample.cpp sampling/saved_sample.cpp verify/sample.cpp algorithms/sssp.cpp verify/sssp.cpp algorithms/triangles.cpp
          verify/triangles.cpp sampling/inclusion.cpp storage/copies.cpp algorithms/gather.cpp algorithms/label_agreement.cpp
          algorithms/oriented.cpp algorithms/pending.cpp
  HOST algorithms/metis.cpp
  LINK Quadriga::graph_base)
target_link_libraries(quadriga_graph PRIVATE METIS::METIS)
