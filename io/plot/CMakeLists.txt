find_path(STB_INCLUDE_DIR stb_easy_font.h PATH_SUFFIXES stb REQUIRED)

quadriga_library(plot
  HOST chart.cpp image.cpp detail/scale.cpp
  LINK Quadriga::io)
target_link_libraries(quadriga_plot PRIVATE fmt::fmt nlohmann_json::nlohmann_json PNG::PNG)
target_include_directories(quadriga_plot SYSTEM PRIVATE ${STB_INCLUDE_DIR})
