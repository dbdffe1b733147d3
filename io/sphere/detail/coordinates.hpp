// Which axes of a dataset are latitude and longitude, and their values. Nothing here communicates.
#pragma once

#include "quadriga/io/hdf5/reader.hpp"

namespace quadriga::io::detail {

struct Coordinates {
  enum class Kind {
    none,
    rings,  ///< An axis is latitude or longitude.
    points  ///< One axis has both. Only the first of its values may be given.
  };

  Kind kind = Kind::none;
  /// The dataset is tied to them, or both fit it. Otherwise one that lies beside it has the length of an axis.
  bool is_firm = false;
  std::vector<std::size_t> order;  ///< Of the dataset's axes, with latitude and longitude, or the points, last.
  std::vector<double> latitudes, longitudes;  ///< In degrees. Either may be missing.
  std::string misfit;                         ///< Tells of one that lies beside the dataset, and fits no axis.
};

/// A coordinate is a scale of an axis, or else is listed by the dataset or shares the axis. For an axis that has no
/// scale, it may also lie beside the dataset or at the file's root, and have the axis's length. Throws InputError if
/// that leaves two readings, or if the coordinates are curvilinear.
[[nodiscard]] Coordinates coordinates_of(Hdf5Object const& dataset);

/// Whether a dataset's name or attributes make it a latitude or a longitude.
[[nodiscard]] bool is_coordinate(Hdf5Object const& variable);

/// Throws InputError if one of a dataset's last two axes, which has no coordinate, is something else, such as time.
void require_horizontal_axes(Hdf5Object const& dataset, Coordinates const& coordinates);

}  // namespace quadriga::io::detail
