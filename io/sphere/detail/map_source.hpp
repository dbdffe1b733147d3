#pragma once

#include <functional>
#include <span>

#include "quadriga/io/files/location.hpp"
#include "quadriga/io/sphere/detail/item_runs.hpp"
#include "quadriga/io/sphere/map_metadata.hpp"
#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::io::detail {

/// Reads the runs of the first `components` chosen components of a batch's `entry` into equal parts of `values`. On a
/// regular grid the runs are whole rings. Returns whether any value is infinite.
using RunReader =
    std::function<bool(Index entry, Index components, std::span<ItemRun const> runs, std::span<double> values)>;

/// One that calls `read` for each component and run.
[[nodiscard]] RunReader run_by_run(
    std::function<void(Index entry, Index component, Index first, std::span<double>)> read);

/// Whether any value is NaN, or as large as sphere::unseen or an infinity. It is far quicker than a search for those.
[[nodiscard]] bool has_extremes(std::span<double const> values);

[[nodiscard]] bool has_infinity(std::span<double const> values);

/// An open map file of any format. Its items are pixels: in the file's own order on HEALPix, and else as in memory.
struct MapSource {
  sphere::Grid grid;
  SkySettings stored;
  std::optional<Index> batch;
  FieldChoice field;
  Index items;
  RunReader read_values = {};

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
