quadriga_optimize_lightly()

add_subdirectory(common)
add_subdirectory(solve)
add_subdirectory(graph)
add_subdirectory(sht)
add_subdirectory(optimize)
