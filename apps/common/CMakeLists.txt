quadriga_library(app
  HOST checkpoints.cpp command_line.cpp common_options.cpp deck.cpp job.cpp options.cpp outputs.cpp program.cpp
       progress_meter.cpp protected_inputs.cpp standard_streams.cpp stop_signals.cpp summary.cpp
  LINK Quadriga::io Quadriga::plot fmt::fmt nlohmann_json::nlohmann_json)
target_link_libraries(quadriga_app PRIVATE CLI11::CLI11)
target_include_directories(quadriga_app PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(quadriga_app SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
