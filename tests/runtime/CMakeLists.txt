quadriga_test(runtime SOURCES device_test.cpp HOST communicator_test.cpp)
quadriga_program(lone-failure tests HOST lone_failure.cpp LINK Quadriga::app)
