add_subdirectory(graph)
add_subdirectory(sht)
