#pragma once

#include <span>

#include "quadriga/core/dense/fused_reduction.hpp"

namespace quadriga::krylov::detail {

/// Vectors of one length in one array, and passes over many of them at once. Each reads each vector once.
template <Scalar T>
class Basis {
 public:
  using W = Wide<T>;

  /// Collective.
  Basis(Context const& context, Index elements, Index vectors);

  [[nodiscard]] Vector<T> operator[](Index j) const { return slice(values_, j * stride_, elements_); }

  /// For each j up to `last`, v_j^H v_last and then v_j^H (scale v_{last+1}). They are valid until the next call.
  /// Collective, with one reduction.
  [[nodiscard]] std::span<W const> project(Index last, double scale);

  /// y = keep y + the sum of weights[j] v_j. With keep = 0, y need not be set. Returns this rank's part of |y|^2.
  double combine(std::span<W const> weights, double keep, Vector<T> const& y);

 private:
  /// Adds up the first `count` rows of `partial_`, which each have `runs_` elements, into `seen_`. Waits for them.
  void add_partial_sums(Index count);

  Context const* context_;
  Index elements_, stride_, runs_;
  Vector<T> values_;
  Vector<W> partial_, weights_;
  PinnedVector<W> seen_, weights_sent_;
};

}  // namespace quadriga::krylov::detail
