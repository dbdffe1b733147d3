// What a file says of a map beside its grid and its values, and what a result that is made from the map keeps.
#pragma once

#include <string>
#include <vector>

#include "quadriga/core/runtime/index.hpp"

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

/// How a file holds the entries, rings and columns of maps.
struct MapAxes {
  std::vector<Index> leading = {};  ///< The extents of the batch's axes, such as time and level.
  bool has_coordinates = false;     ///< It lists latitudes or longitudes.
  bool south_first = false;
  bool longitude_first = false;  ///< A result has the axis of latitude first all the same.
  Meridians meridians = {};
};

/// An axis that is part of a batch. Only its extent is always known.
struct BatchAxis {
  Index extent = 0;
  std::string name = {}, units = {};
  std::vector<double> values = {};
};

/// Any of these may be empty.
struct MapLabels {
  std::string frame = {};               ///< As HEALPix's COORDSYS has it.
  std::vector<std::string> names = {};  ///< Of each component, or of each scalar of a batch.
  std::vector<std::string> units = {};  ///< Likewise, or one for all.
  /// Of a FITS file's table and its primary header: the cards that do not describe how the values are stored.
  std::vector<std::string> cards = {}, primary_cards = {};

  [[nodiscard]] std::string unit_of(std::size_t field) const {
    return units.size() == 1 ? units.front() : field < units.size() ? units[field] : std::string();
  }

  /// Whether both state a frame, and it is not the same under another name, as G and GALACTIC are.
  [[nodiscard]] bool frame_differs_from(MapLabels const& other) const;
};

}  // namespace quadriga::io
