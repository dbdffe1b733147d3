#pragma once

#include <filesystem>
#include <vector>

#include "quadriga/core/sphere/grids/grid.hpp"

namespace quadriga::io {

/// The temperature weights in one of HEALPix's weight_ring_n*.fits, as AnalysisOptions::ring_weights takes them.
/// Does not communicate. Throws InputError unless they are for `grid`.
[[nodiscard]] std::vector<double> read_ring_weights(std::filesystem::path const& file, sphere::Grid const& grid);

}  // namespace quadriga::io
