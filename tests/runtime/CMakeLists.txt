quadriga_test(runtime SOURCES memory_test.cpp HOST communicator_test.cpp)
quadriga_program(lone-failure tests HOST lone_failure.cpp LINK Quadriga::app)

add_library(label-tool MODULE label_tool.cpp)
target_include_directories(label-tool SYSTEM PRIVATE $<TARGET_PROPERTY:Kokkos::kokkos,INTERFACE_INCLUDE_DIRECTORIES>)
set_target_properties(label-tool PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
