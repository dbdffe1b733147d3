# What `cmake --install` puts under the prefix: the programs, the library with its CMake package, and the manual.
include(CMakePackageConfigHelpers)

get_property(programs GLOBAL PROPERTY QUADRIGA_INSTALLED_PROGRAMS)
if(QUADRIGA_PROGRAMS)
  if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
    # A cluster keeps MPI and HDF5 where the loader does not look.
    set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
  install(TARGETS ${programs})
  install(DIRECTORY inputs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/quadriga USE_SOURCE_PERMISSIONS)
endif()
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/quadriga)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/quadriga)

get_target_property(libraries quadriga_all INTERFACE_LINK_LIBRARIES)
install(TARGETS quadriga_all quadriga_headers ${libraries} EXPORT QuadrigaTargets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY core io DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/quadriga
  FILES_MATCHING PATTERN *.hpp PATTERN *.h REGEX "/(hdf5/library|fft/vendor_fft|legendre/tiles_cuda)\\.hpp$" EXCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/include/quadriga/version.hpp ${PROJECT_BINARY_DIR}/include/quadriga/config.hpp
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/quadriga)

# The library is good only with the Kokkos that it was built on, so the package says where that is.
set(package_kokkos ${Kokkos_DIR})
set(package_kokkos_kernels ${KokkosKernels_DIR})
if(QUADRIGA_BUNDLE_KOKKOS)
  string(REGEX REPLACE "/lib(64|/[^/]+)?/cmake/Kokkos$" "" kokkos_prefix ${Kokkos_DIR})
  set(bundled ${CMAKE_INSTALL_LIBDIR}/quadriga/kokkos)
  install(DIRECTORY ${kokkos_prefix}/ DESTINATION ${bundled} USE_SOURCE_PERMISSIONS PATTERN complete EXCLUDE)
  string(REPLACE ${kokkos_prefix} ${bundled} package_kokkos ${Kokkos_DIR})
  string(REPLACE ${kokkos_prefix} ${bundled} package_kokkos_kernels ${KokkosKernels_DIR})
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Quadriga)
configure_package_config_file(cmake/QuadrigaConfig.cmake.in package/QuadrigaConfig.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS package_kokkos package_kokkos_kernels NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/QuadrigaConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/QuadrigaConfig.cmake ${PROJECT_BINARY_DIR}/package/QuadrigaConfigVersion.cmake
  cmake/Dependencies.cmake DESTINATION ${package_folder})
install(EXPORT QuadrigaTargets NAMESPACE Quadriga:: DESTINATION ${package_folder})
