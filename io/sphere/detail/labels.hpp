// A map's frame, names, units and cards, as HDF5 and FITS keep them.
#pragma once

#include "quadriga/io/hdf5/result_file.hpp"
#include "quadriga/io/sphere/detail/fits_table.hpp"
#include "quadriga/io/sphere/detail/leading_axes.hpp"

namespace quadriga::io::detail {

/// Of the fields that are chosen. Does not communicate.
[[nodiscard]] MapLabels read_labels(Hdf5Object const& dataset, LeadingAxes const& axes);

/// Sets the attributes of a result and of its `dataset`. Collective.
void write_labels(ResultFile& file, std::string const& dataset, MapLabels const& labels);

/// The cards of the current header that stay true of a map that is made from this one.
[[nodiscard]] std::vector<std::string> lasting_cards(FitsTable const& table);

}  // namespace quadriga::io::detail
