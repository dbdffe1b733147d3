add_subdirectory(dense)
add_subdirectory(solve)
add_subdirectory(graph)
add_subdirectory(sht)
