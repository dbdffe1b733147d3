// Points on the sphere, and values at them. Every function is collective, and a fault is an InputError on every rank.
#pragma once

#include <functional>

#include "quadriga/core/sphere/grids/point.hpp"
#include "quadriga/io/sphere/results.hpp"
#include "quadriga/io/text/notes.hpp"

namespace quadriga::io {

struct PointList {
  std::vector<sphere::Point> own;  ///< Taken rank after rank, they are in the file's order.
  Partition parts;
  Notes notes = {};
};

/// From `lon` and `lat` in degrees, or `theta` and `phi` in radians: columns of a text or FITS table, or variables in
/// HDF5 or NetCDF.
[[nodiscard]] PointList read_points(Communicator const& comm, Location const& location);

/// The same from columns in memory, which have these names and one length. Does not communicate.
[[nodiscard]] std::vector<sphere::Point> points_of(std::vector<std::string> const& names,
                                                   std::vector<std::vector<double>> const& columns);

/// Values at points, open for reading.
struct ValueFile {
  SkySettings stored;
  FieldChoice field;
  std::optional<Index> batch;
  std::vector<BatchAxis> batch_axes;
  MapLabels labels;
  Notes notes;
  /// This rank's part of each chosen component of an entry, one after another.
  std::function<void(Index entry, std::span<double> values)> read;
};

/// From `/values` with the axes (batch, component, point), or from a text table with a column `value`, or Q and U with
/// or without I. `fields` is as a MapFile takes it.
[[nodiscard]] ValueFile open_values(Communicator const& comm, Location const& location, Partition const& points,
                                    SkySettings const& asked = {}, std::vector<Index> const& fields = {});

/// These make /values and fill in one entry. The layout's grid is not used.
void create_values(ResultFile& file, SkyLayout const& layout, Partition const& points);
void store_values(Context const& context, ResultFile& file, SkyLayout const& layout, Partition const& points,
                  Index entry, std::span<double const> values);

/// One entry as CSV or TSV, with a row for each point.
void write_value_table(Communicator const& comm, std::filesystem::path const& file,
                       sphere::Components const& components, Partition const& points, std::span<double const> values);

}  // namespace quadriga::io
