# How the project's libraries and programs are declared. Both functions take these lists:
#   SOURCES   files that include Kokkos
#   HOST      files that do not, and so need no device compiler
#   LINK      libraries

# The library's headers are included as quadriga/core/... and quadriga/io/...
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/quadriga)
foreach(room core io)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${room} ${PROJECT_BINARY_DIR}/include/quadriga/${room} SYMBOLIC)
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/version.hpp.in ${PROJECT_BINARY_DIR}/include/quadriga/version.hpp)
if((Kokkos_ENABLE_CUDA AND QUADRIGA_CUDA_KERNELS) OR (Kokkos_DEVICES MATCHES "HIP" AND QUADRIGA_HIP_KERNELS))
  set(QUADRIGA_NATIVE_KERNELS ON)
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/config.hpp.in ${PROJECT_BINARY_DIR}/include/quadriga/config.hpp)

# Quadriga::Quadriga is the whole library. Quadriga::headers links nothing, for plugins, which the programs load.
add_library(quadriga_all INTERFACE)
add_library(Quadriga::Quadriga ALIAS quadriga_all)
set_target_properties(quadriga_all PROPERTIES EXPORT_NAME Quadriga)
add_library(quadriga_headers INTERFACE)
add_library(Quadriga::headers ALIAS quadriga_headers)
set_target_properties(quadriga_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(quadriga_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)

# Adds files that skip nvcc. CMake would leave them out of a unity build for having an option of their own.
function(_quadriga_add_host_only target)
  set(files ${ARGN})
  if(QUADRIGA_UNITY)
    list(TRANSFORM files REPLACE "(.+)" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\1\"\n")
    string(JOIN "" includes ${files})
    set(files ${CMAKE_CURRENT_BINARY_DIR}/${target}_host.cpp)
    file(CONFIGURE OUTPUT ${files} CONTENT "${includes}")
  endif()
  target_sources(${target} PRIVATE ${files})
  set_source_files_properties(${files} PROPERTIES COMPILE_OPTIONS --host-only)
endfunction()

function(_quadriga_configure target)
  cmake_parse_arguments(arg "" "" "SOURCES;HOST;LINK" ${ARGN})
  target_sources(${target} PRIVATE ${arg_SOURCES})
  target_link_libraries(${target} PUBLIC ${arg_LINK})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow
    $<$<BOOL:${QUADRIGA_WERROR}>:-Werror> $<$<BOOL:${QUADRIGA_NATIVE}>:-march=native>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
    target_compile_options(${target} PRIVATE -Wno-restrict) # GCC 12 warns falsely on "text" + std::string.
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 14)
    target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized) # It warns falsely on an empty std::optional.
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang|IntelLLVM")
    target_compile_options(${target} PRIVATE -Wno-pass-failed) # A loop that may run as a vector need not.
  endif()
  if(Kokkos_DEVICES MATCHES "HIP")
    # std::memcpy is for the device too only if this comes before <cstring>.
    target_compile_options(${target} PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include hip/hip_runtime.h>")
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
    target_compile_options(${target} PRIVATE -fp-model=precise) # Its default is a form of -ffast-math.
  endif()
  if(Kokkos_DEVICES MATCHES "SYCL" AND NOT Kokkos_ARCH MATCHES "AMD_GFX|VEGA|NAVI")
    # A warp needs 32 vector lanes, and Kokkos gives no more than a sub-group has. Intel's devices may choose fewer.
    target_compile_options(${target} PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-fsycl-default-sub-group-size 32>")
  endif()
  if(QUADRIGA_UNITY)
    # Most of a file's time goes on the headers of Kokkos. CMake leaves out files that have options of their own.
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  if(Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA" AND arg_HOST)
    _quadriga_add_host_only(${target} ${arg_HOST})
  else()
    target_sources(${target} PRIVATE ${arg_HOST})
  endif()
endfunction()

# Declares the static library Quadriga::<name>. One in core/ or io/ is installed, and is part of Quadriga::Quadriga.
function(quadriga_library name)
  add_library(quadriga_${name} STATIC)
  add_library(Quadriga::${name} ALIAS quadriga_${name})
  _quadriga_configure(quadriga_${name} ${ARGN})
  file(RELATIVE_PATH room ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(room MATCHES "^(core|io|apps)(/|$)")
    # Position-independent, so that it can go into a shared library or a module of Python's.
    set_target_properties(quadriga_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(quadriga_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  endif()
  if(room MATCHES "^(core|io)(/|$)")
    set_target_properties(quadriga_${name} PROPERTIES EXPORT_NAME ${name})
    set_property(TARGET quadriga_all APPEND PROPERTY INTERFACE_LINK_LIBRARIES quadriga_${name})
  endif()
  if(NOT QUADRIGA_INSTALL)
    # Inside another project, only what that links is built.
    set_target_properties(quadriga_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# Declares a program that lands in <build>/<folder>, and that includes by paths from the top of the tree.
# Those in bin are installed.
function(quadriga_program name folder)
  add_executable(${name})
  _quadriga_configure(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  if(folder STREQUAL "bin")
    set_property(GLOBAL APPEND PROPERTY QUADRIGA_INSTALLED_PROGRAMS ${name})
  endif()
endfunction()

# For folders in which nothing is hot, and where optimising header-only libraries would take most of the build's time.
macro(quadriga_optimize_lightly)
  string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endmacro()
