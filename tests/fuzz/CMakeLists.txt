# Each NAME.cpp here gives one parser the bytes that libFuzzer makes from seeds/NAME; see tools/fuzz.
# A build that is not for fuzzing only compiles them, so that they keep up with the parsers.

add_library(fuzzer_sources OBJECT)
_quadriga_configure(fuzzer_sources HOST fuzz.cpp LINK Quadriga::runtime fmt::fmt)
target_include_directories(fuzzer_sources PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(fuzzer_sources PROPERTIES UNITY_BUILD OFF)

if(QUADRIGA_FUZZ)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-runtime-dir OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_library(FUZZER_LIBRARY NAMES clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR} clang_rt.fuzzer_no_main
    HINTS ${folder} REQUIRED)
endif()

# Declares <build>/fuzz/<name> from <name>.cpp, which does not include Kokkos, and the targets that are named after it.
# Only their code guides the search.
function(quadriga_fuzzer name)
  cmake_parse_arguments(arg "" "PROGRAM" "" ${ARGN})
  set(source ${name}.cpp)
  if(arg_PROGRAM)
    set(source options.cpp)
  endif()
  if(NOT QUADRIGA_FUZZ)
    _quadriga_configure(fuzzer_sources HOST ${source} LINK ${arg_UNPARSED_ARGUMENTS})
    set_target_properties(fuzzer_sources PROPERTIES UNITY_BUILD OFF)
    return()
  endif()
  quadriga_program(fuzz-${name} fuzz HOST ${source} LINK fuzzer_sources ${FUZZER_LIBRARY} ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(fuzz-${name} PROPERTIES OUTPUT_NAME ${name} UNITY_BUILD OFF)
  foreach(library IN ITEMS Quadriga::io LISTS arg_UNPARSED_ARGUMENTS)
    get_target_property(library ${library} ALIASED_TARGET)
    target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  if(arg_PROGRAM)
    # The program's own main() runs, and its call of app::run goes to options.cpp.
    target_compile_options(${arg_PROGRAM} PRIVATE -fsanitize=fuzzer-no-link)
    target_sources(fuzz-${name} PRIVATE $<TARGET_OBJECTS:${arg_PROGRAM}>)
    target_link_libraries(fuzz-${name} PRIVATE $<TARGET_PROPERTY:${arg_PROGRAM},LINK_LIBRARIES>)
    target_link_options(fuzz-${name} PRIVATE LINKER:--wrap=_ZN8quadriga3app3runERKNS0_7ProgramEiPPc)
  endif()
endfunction()

quadriga_fuzzer(matrix_market Quadriga::io)
quadriga_fuzzer(formats Quadriga::formats)
quadriga_fuzzer(vectors Quadriga::krylov_io)
quadriga_fuzzer(graphs Quadriga::graph_io)
quadriga_fuzzer(spectra Quadriga::sphere_io)
quadriga_fuzzer(values Quadriga::io)
quadriga_fuzzer(formula Quadriga::expression)
quadriga_fuzzer(table Quadriga::table_io)
foreach(program solve graph sht optimize)
  quadriga_fuzzer(options-${program} Quadriga::app Quadriga::${program}_app PROGRAM quadriga-${program})
endforeach()
