// Pictures of values on a plane, in colour, as PNG.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::io {

struct Panel {
  std::string title;  ///< Characters beyond ASCII are shown as question marks.
  Index width = 0;
  std::vector<double> values;  ///< Row by row from the top. Those that are not finite are left white.
};

/// Draws rank 0's panels one below another, each over its own colour bar, and writes them whole or not at all.
/// The colours leave out the lowest and highest 0.5% of the values, so that a few bright ones do not hide the rest.
/// Values of both signs get colours that are symmetric about zero. Collective.
void write_image(Communicator const& comm, std::filesystem::path const& file, std::vector<Panel> const& panels);

/// Whether a file has the form that write_image() gives panels of 900 points: their width, the sum of their heights,
/// and no chunk but libpng's own. Other programs, and editors that save it again, write others.
[[nodiscard]] bool is_written_image(std::filesystem::path const& file);

}  // namespace quadriga::io
