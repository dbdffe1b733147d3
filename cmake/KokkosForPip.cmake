# Where the site has no Kokkos, pip builds one for the host, as tools/configure does.
find_package(Kokkos QUIET)
if(NOT Kokkos_FOUND)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/build-kokkos host
    OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  list(PREPEND CMAKE_PREFIX_PATH ${prefix})
endif()
