add_subdirectory(runtime)
add_subdirectory(krylov)
add_subdirectory(optimize)
add_subdirectory(sparse)
