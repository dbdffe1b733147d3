add_subdirectory(runtime)
add_subdirectory(krylov)
add_subdirectory(sparse)
