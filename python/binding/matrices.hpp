// A matrix among the arguments. NAME is a dense one. A sparse one has the counts NAME.rows and NAME.columns, and the
// arrays NAME.data, NAME.indices and either NAME.indptr or NAME.row. All is collective.
#pragma once

#include "python/binding/arrays.hpp"
#include "quadriga/core/krylov/system.hpp"

namespace quadriga::python {

[[nodiscard]] inline bool has_matrix(Call const& call, std::string const& name) {
  return call.find(name) != nullptr || call.find(name + ".data") != nullptr;
}

/// How this many rows, as the caller counts them, are split over the ranks.
[[nodiscard]] Partition shares_of_rows(Call const& call, Index rows);

/// This rank's rows of a table, or items of a vector, which must be finite and as many as `shares` says.
template <class W>
[[nodiscard]] krylov::DenseRows<W> own_rows(Call const& call, std::string const& name, Partition const& shares,
                                            Use use);

/// The entries of a sparse matrix that this rank has been given or takes on, by global indices.
[[nodiscard]] sparse::Triplets<double> own_entries(Call const& call, std::string const& name);

template <class W>
[[nodiscard]] krylov::MatrixRows<W> matrix_of(Call const& call, std::string const& name, Use use);

}  // namespace quadriga::python
