quadriga_library(graph_io
  SOURCES detail/edge_collector.cpp read_graph.cpp write_results.cpp
  HOST detail/dimacs.cpp detail/edge_columns.cpp detail/edge_list.cpp detail/id_list.cpp detail/metis.cpp
       detail/other_layouts.cpp detail/text_graph.cpp
  LINK Quadriga::graph Quadriga::matrix_io)
target_link_libraries(quadriga_graph_io PRIVATE fmt::fmt)
