quadriga_library(plot
  HOST chart.cpp detail/scale.cpp
  LINK Quadriga::io)
target_link_libraries(quadriga_plot PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
