#pragma once

#include "quadriga/core/optimize/local/relaxer.hpp"
#include "quadriga/core/optimize/objective.hpp"
#include "quadriga/core/optimize/objectives/cluster.hpp"

namespace quadriga::optimize {

/// The energy of a cluster: the sum over its pairs of 4 (r^-12 - r^-6). The arithmetic is in double precision.
template <class T>
class LennardJones final : public Objective<T>, public detail::Structured<T> {
 public:
  /// Throws InputError as cluster_bounds() does.
  explicit LennardJones(Index atoms);

  void score(Exec const& exec, Points<T> const& points, Vector<T> const& values) const override;
  [[nodiscard]] bool replayable() const override { return true; }
  [[nodiscard]] bool differentiable() const override { return true; }
  void differentiate(Exec const& exec, Points<T> const& points, Points<T> const& gradients) const override;

 private:
  [[nodiscard]] detail::Advice advice() const override;
  [[nodiscard]] detail::Effort effort() const override;
  void relax(Exec const& exec, detail::Relaxation<T> const& work) const override;

  int atoms_;
};

}  // namespace quadriga::optimize
