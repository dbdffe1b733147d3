// The arrays of a caller in C or Python, copied to the device and checked there. W is double or ComplexDouble.
// All is collective, and a fault is an InputError on every rank that names the item, and the rank if there are
// several.
#pragma once

#include <optional>

#include "quadriga/core/sparse/rows.hpp"

namespace quadriga::krylov::detail {

/// The arguments of quadriga_solver_create().
struct CallerArrays {
  int flags;
  Index rows, columns;
  void const *offsets, *indices, *values;
  std::optional<Index> entries = {};  ///< The length of `indices` and of `values`, if it is known.
  /// The arrays count from 0 and are on the device, where they stay unchanged for as long as the matrix is in use. They
  /// are then not copied.
  bool are_lent = false;
};

/// A copy of `count` numbers from item `first` of the array `name`. They must be finite.
template <Scalar W>
[[nodiscard]] Vector<W> copy_finite(Context const& context, char const* name, void const* array, Index first,
                                    Index count);

/// Throws unless all are finite. `first` is their place in the array `name`.
template <Scalar W>
void require_finite(Context const& context, char const* name, Vector<W> const& items, Index first = 0);

/// Where a matrix's values go.
class CallerPattern {
 public:
  CallerPattern(Context const& context, CallerArrays const& arrays);

  [[nodiscard]] Partition const& shares() const { return shares_; }
  [[nodiscard]] Index columns() const { return columns_; }

  /// The matrix that has these values, in the caller's order.
  template <Scalar W>
  [[nodiscard]] sparse::Rows<W> with_values(void const* values) const;

 private:
  Context const* context_;
  Partition shares_;
  Index columns_;
  Vector<Index> offsets_, indices_;  ///< From 0.
  bool ascending_ = false;           ///< Within each row, on every rank.
  bool are_lent_;
};

}  // namespace quadriga::krylov::detail
