# The graph and the operators. The algorithms are a library of their own, so that a unity build can use two cores.
quadriga_library(graph_base
  SOURCES advance.cpp build.cpp frontier.cpp generate.cpp graph.cpp roots.cpp statistics.cpp vertex_ids.cpp
          detail/arc_keys.cpp detail/ghosts.cpp detail/repeats.cpp
  LINK Quadriga::sparse_primitives)
if(Kokkos_ENABLE_CUDA AND QUADRIGA_CUDA_KERNELS)
  # The operators are templates, so their tuned form is a header, which detail/blocks.hpp picks by this.
  target_compile_definitions(quadriga_graph_base PUBLIC QUADRIGA_GRAPH_CUDA_BLOCKS)
endif()

quadriga_library(graph
  SOURCES batches.cpp betweenness.cpp betweenness_verify.cpp bfs.cpp bfs_verify.cpp cdlp.cpp cdlp_verify.cpp
          components.cpp components_verify.cpp graph500.cpp kcore.cpp kcore_verify.cpp pagerank.cpp pagerank_verify.cpp
          partition.cpp partition_verify.cpp sample.cpp sample_verify.cpp sssp.cpp sssp_verify.cpp triangles.cpp
          triangles_verify.cpp detail/chances.cpp detail/copies.cpp detail/gather.cpp detail/label_agreement.cpp
          detail/oriented.cpp detail/pending.cpp
  HOST detail/metis.cpp
  LINK Quadriga::graph_base)
target_link_libraries(quadriga_graph PRIVATE METIS::METIS)
