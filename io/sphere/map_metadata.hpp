// What a file says of a map beside its grid and its values, and what a result that is made from the map keeps.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "quadriga/core/runtime/index.hpp"
#include "quadriga/core/sphere/grids/frames.hpp"

namespace quadriga::io {

/// The columns of a map on a regular grid. In memory a ring goes eastward from its first pixel at or east of 0.
struct Meridians {
  std::vector<double> degrees = {};  ///< East, of each column as the file lists them; or none.
  std::vector<Index> pixels = {};    ///< The pixel of a ring that each column holds. None if column j holds pixel j.
  Index repeats = 0;                 ///< Columns at the end that repeat the first.
  double offset = 0;                 ///< The longitude of pixel 0 in degrees, which is less than one step.

  /// Whether two maps with rings of `nphi` pixels have them at the same longitudes, in whatever order.
  [[nodiscard]] bool coincide_with(Meridians const& other, Index nphi) const;
};

/// Names and their texts.
using TextAttributes = std::vector<std::pair<std::string, std::string>>;

/// What a coordinate variable holds. Any of these may be empty.
struct CoordinateValues {
  std::vector<double> numbers = {};
  std::vector<std::int64_t> integers = {};  ///< The same, if a double cannot hold them, as with times in nanoseconds.
  std::vector<std::string> labels = {};     ///< If it is text.
  std::string units = {};
  TextAttributes attributes = {};  ///< All that say what the values mean, such as the calendar.
};

/// An axis that is part of a batch. Only its extent is always known.
struct BatchAxis {
  Index extent = 0;
  std::string name = {}, stored_name = {};  ///< The first is in lower case.
  CoordinateValues values = {};
};

/// A coordinate that is no axis's own: a single height, or a second time on the axes of the batch.
struct AuxiliaryCoordinate {
  std::string name;
  std::vector<std::string> dimensions;
  CoordinateValues values;
};

/// How a file holds the entries, rings and columns of maps.
struct MapAxes {
  std::vector<Index> leading = {};  ///< The extents of the batch's axes, such as time and level.
  bool has_coordinates = false;     ///< It lists latitudes or longitudes.
  bool south_first = false;
  bool longitude_first = false;  ///< A result has the axis of latitude first all the same.
  Meridians meridians = {};
  std::vector<BatchAxis> batch = {};   ///< What is known of the leading axes.
  std::vector<double> latitudes = {};  ///< In degrees north, as the file lists them; or none.
  std::string latitude_name = {}, longitude_name = {};
};

/// Any of these may be empty.
struct MapLabels {
  std::string frame = {};               ///< As HEALPix's COORDSYS has it.
  std::vector<std::string> names = {};  ///< Of each component, or of each scalar of a batch.
  std::vector<std::string> units = {};  ///< Likewise, or one for all.
  /// Of a FITS file's table and its primary header: the cards that do not describe how the values are stored.
  std::vector<std::string> cards = {}, primary_cards = {};
  std::string variable = {};       ///< Its name in HDF5 or NetCDF,
  TextAttributes attributes = {};  ///< and those that say what it is.
  std::vector<AuxiliaryCoordinate> coordinates = {};

  [[nodiscard]] std::string unit_of(std::size_t field) const {
    return units.size() == 1 ? units.front() : field < units.size() ? units[field] : std::string();
  }

  /// Whether both state a frame, and it is not the same under another name, as G and GALACTIC are.
  [[nodiscard]] bool frame_differs_from(MapLabels const& other) const;
};

/// The frame that a name such as G, galactic or ICRS stands for, if it is known; and its COORDSYS.
[[nodiscard]] std::optional<sphere::Frame> frame_named(std::string const& name);
[[nodiscard]] std::string coordsys_of(sphere::Frame frame);

/// Whether NetCDF takes this as the name of a variable or a dimension.
[[nodiscard]] bool is_variable_name(std::string const& name);

}  // namespace quadriga::io
