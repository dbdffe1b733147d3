quadriga_library(graph_io
  SOURCES detail/edge_collector.cpp detail/held_edges.cpp detail/named_ends.cpp read_graph.cpp read_vertices.cpp
          sample_writer.cpp community_chart.cpp vertex_table.cpp write_results.cpp
  HOST detail/adjacency.cpp detail/array_graph.cpp detail/dimacs.cpp detail/document.cpp detail/edge_columns.cpp
       detail/edge_list.cpp detail/gml.cpp detail/graphml.cpp detail/id_list.cpp detail/metis.cpp
       detail/alike_names.cpp
       detail/name_numbers.cpp detail/named_heading.cpp detail/other_layouts.cpp detail/pajek.cpp detail/text_graph.cpp
       detail/layout.cpp
  LINK Quadriga::graph Quadriga::matrix_io Quadriga::formats Quadriga::plot)
target_link_libraries(quadriga_graph_io PRIVATE fmt::fmt ZLIB::ZLIB)
if(EXPAT_FOUND)
  target_compile_definitions(quadriga_graph_io PRIVATE QUADRIGA_HAS_EXPAT)
  target_link_libraries(quadriga_graph_io PRIVATE PkgConfig::EXPAT)
endif()
