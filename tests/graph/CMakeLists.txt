quadriga_test(graph SOURCES bfs_test.cpp build_test.cpp read_test.cpp sample_test.cpp LINK Quadriga::graph_io)
