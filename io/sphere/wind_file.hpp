// Winds on latitude-longitude grids, in HDF5 or NetCDF-4. Every function is collective, and takes this rank's shares.
#pragma once

#include <array>
#include <memory>

#include "quadriga/io/sphere/results.hpp"

namespace quadriga::io {

/// How a file holds a field's rings and entries. A result is held the same way.
struct WindAxes {
  std::vector<Index> leading;  ///< The extents before latitude and longitude, such as time and level.
  bool south_first = false;
  std::vector<double> longitudes;  ///< In degrees, or none.

  /// The number of entries, if there are leading axes.
  [[nodiscard]] std::optional<Index> batch() const;
};

/// One component of a wind, open for reading. Every fault in the file is an InputError on every rank.
class WindFile {
 public:
  enum class Direction { eastward, northward };

  /// Where `location` names no dataset, takes the one with a usual name for that direction, or else the only field.
  WindFile(Communicator const& comm, Location const& location, Direction direction, SkySettings const& asked = {});

  [[nodiscard]] Location const& location() const;
  [[nodiscard]] sphere::Grid const& grid() const;
  [[nodiscard]] WindAxes const& axes() const;

  /// Whether no coordinate, attribute or option says which kind of grid it is.
  [[nodiscard]] bool grid_is_assumed() const;

  /// This rank's GridShare of an entry, north first and unpacked. Missing values are NaN.
  void read(Index entry, std::span<double> share) const;

 private:
  struct Source;

  Communicator const* comm_;
  std::shared_ptr<Source const> source_;
};

/// Throws InputError unless the two components have the same entries, grid and first longitude.
void require_alike(WindFile const& u, WindFile const& v);

inline constexpr std::array wind_fields{"vorticity", "divergence", "streamfunction", "potential"};

/// Makes those datasets, with their coordinates.
void create_wind_fields(ResultFile& file, SkyLayout const& layout, WindAxes const& axes, double radius);

/// Fills in one entry of those four, which are given in that order.
void store_wind_fields(Context const& context, ResultFile& file, SkyLayout const& layout, WindAxes const& axes,
                       Index entry, std::span<double const> fields);

}  // namespace quadriga::io
