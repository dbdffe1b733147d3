// Reads the parts of a linear system onto the device, with the rows shared evenly. Collective.
#pragma once

#include <variant>

#include "quadriga/core/krylov/operator.hpp"
#include "quadriga/io/location.hpp"

namespace quadriga::io {

using MatrixRows = std::variant<sparse::Rows<double>, krylov::DenseRows<double>>;

/// From Matrix Market, where an array is dense, or from HDF5, where a 2-D dataset is.
[[nodiscard]] MatrixRows read_matrix(Context const& context, Location const& location);

/// From Matrix Market or HDF5 with one row or column, or from text with one value a line under an optional header.
/// In an HDF5 group it is the dataset `name`, or else the only one. Throws InputError unless it has `size` items.
[[nodiscard]] Vector<double> read_vector(Context const& context, Location const& location, std::string const& name,
                                         Index size);

}  // namespace quadriga::io
