#pragma once

#include <functional>
#include <span>

#include "quadriga/io/files/location.hpp"
#include "quadriga/io/sphere/map_metadata.hpp"
#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::io::detail {

/// An open map file of any format. Its items are pixels: in the file's own order on HEALPix, and else as in memory.
struct MapSource {
  sphere::Grid grid;
  SkySettings stored;
  std::optional<Index> batch;
  FieldChoice field;
  Index items;

  /// Reads a chosen component of a batch's `entry`, from item `first` on. On a regular grid that is whole rings.
  std::function<void(Index entry, Index component, Index first, std::span<double>)> read_values = {};

  /// In a file of part of the sky, reads the items' pixel numbers. Otherwise it is empty.
  std::function<void(Index first, std::span<double>)> read_numbers = {};

  MapAxes axes = {};
  std::vector<BatchAxis> batch_axes = {};
  MapLabels labels = {};
  std::vector<std::string> notes = {};
};

/// The arguments are those of a MapFile.
[[nodiscard]] MapSource open_fits_map(std::filesystem::path const& file, SkySettings const& asked,
                                      std::vector<Index> const& fields, SkySettings const& assumed);
[[nodiscard]] MapSource open_hdf5_map(Location const& location, SkySettings const& asked,
                                      std::vector<Index> const& fields, SkySettings const& assumed,
                                      MapAxes const& like);

}  // namespace quadriga::io::detail
