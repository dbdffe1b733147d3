add_subdirectory(optimize)
add_subdirectory(common)
add_subdirectory(solve)
add_subdirectory(graph)
