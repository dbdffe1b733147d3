#pragma once

#include <optional>

#include "quadriga/core/krylov/methods/basis.hpp"
#include "quadriga/core/krylov/methods/cycle.hpp"

namespace quadriga::krylov::detail {

/// Keeps the vectors of a short recurrence orthogonal, which rounding does not. A small and ill-conditioned problem
/// then ends within as many steps as it has unknowns, where it could take hundreds of times as many.
template <class R>
class Orthogonaliser {
 public:
  /// It does nothing unless the workspace has room for kept vectors.
  explicit Orthogonaliser(Workspace<R> const& workspace)
      : reduction_(workspace.reduction), weights_(workspace.kept_vectors) {
    if (!weights_.empty())
      basis_.emplace(reduction_->context(), length(workspace.correction), workspace.kept_vectors + 1);
  }

  explicit operator bool() const { return basis_.has_value(); }

  /// Forgets all vectors but the unit vector `first`.
  void start(Vector<R> const& first) {
    if (basis_) copy(reduction_->exec(), (*basis_)[0], first);
    count_ = 1;
  }

  /// Makes `next` orthogonal to the vectors since start(), and keeps its direction. Collective, and waits.
  void absorb(Vector<R> const& next) {
    Vector<R> const kept = (*basis_)[count_];
    copy(reduction_->exec(), kept, next);
    double size = dense::normalise(*reduction_, kept), left = 0;
    for (int pass = 0; left < 0.5 && pass < 2; ++pass) {  // A second pass is needed only if the first took much away.
      std::span<double const> const sums = basis_->project(count_ - 1, 1);
      for (Index j = 0; j < count_; ++j) weights_[j] = -sums[2 * j + 1];
      basis_->combine(std::span(weights_).first(count_), 1, kept);
      left = dense::normalise(*reduction_, kept);
      size *= left;
    }
    dense::axpby(reduction_->exec(), size, kept, 0, next);
    ++count_;
  }

 private:
  dense::FusedReduction* reduction_;
  std::vector<double> weights_;
  std::optional<Basis<R>> basis_;
  Index count_ = 0;
};

}  // namespace quadriga::krylov::detail
