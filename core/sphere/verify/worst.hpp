#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::sphere::detail {

/// Collects differences, and lets no NaN pass.
class Worst {
 public:
  void add(double difference) {
    worst_ = std::isnan(difference) ? std::numeric_limits<double>::infinity() : std::max(worst_, difference);
  }

  /// Collective.
  [[nodiscard]] double relative_to(Communicator const& comm, double scale) const {
    double const worst = comm.all_reduce(worst_, Reduce::max);
    return worst == 0 || std::isinf(worst) ? worst : worst / scale;
  }

 private:
  double worst_ = 0;
};

}  // namespace quadriga::sphere::detail
