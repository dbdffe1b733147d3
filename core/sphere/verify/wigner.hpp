#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "quadriga/core/runtime/index.hpp"
#include "quadriga/core/sphere/grids/extended.hpp"

namespace quadriga::sphere::detail {

/// sqrt((2l + 1) / 4 pi) d^l_{mn}(theta) for m >= 0, by the textbook recurrence in l. With n = 0 that is P_lm.
class Wigner {
 public:
  Wigner(Index m, Index n, Index lmax)
      : m_(m), lowest_(std::max(m, std::abs(n))), cosines_(std::abs(m + n)), sines_(std::abs(m - n)) {
    Real const binomial =
        std::lgamma(Real(2 * lowest_ + 1)) - std::lgamma(Real(cosines_ + 1)) - std::lgamma(Real(sines_ + 1));
    power_ = (binomial + std::log(Real(2 * lowest_ + 1) / (4 * pi))) / (2 * std::numbers::ln2_v<Real>);
    sign_ = m > n && (m - n) % 2 == 1 ? -1 : 1;
    Real before = 0;
    for (Index l = lowest_; l <= lmax; ++l) {
      Real const next = Real(l + 1), square = next * next;
      Real const coupling = std::sqrt((square - Real(m * m)) * (square - Real(n * n)) / (4 * square - 1)) / next;
      steps_.push_back(
          {m * n == 0 ? 0 : Real(m * n) / (Real(l) * next), std::exchange(before, coupling), 1 / coupling});
    }
  }

  /// Calls visit(l - m, value) for each degree. The first may be out of any type's range, so its exponent is kept
  /// apart.
  template <class Visit>
  void for_each_degree(Real cos, Real sin, Visit const& visit) const {
    constexpr Real large = 0x1p300L;
    // The larger and the smaller of the half angle's squared sine and cosine.
    Real const far = (1 + std::abs(cos)) / 2, near = sin * sin / (4 * far);
    auto const log_power = [](Real square, Index times) {
      return times == 0 ? 0 : Real(times) / 2 * std::log2(square);
    };
    Real const power = power_ + log_power(cos < 0 ? near : far, cosines_) + log_power(cos < 0 ? far : near, sines_);
    if (std::isinf(power)) return;
    auto scale = static_cast<Index>(-power / 300);
    Real previous = 0, current = sign_ * std::exp2(power + 300 * Real(scale));
    Index degree = lowest_ - m_;
    for (Factors const& step : steps_) {
      if (scale == 0) visit(degree, current);
      ++degree;
      previous = std::exchange(current, ((cos - step.shift) * current - step.before * previous) * step.inverse);
      if (scale > 0 && std::abs(current) > 1) {
        previous /= large;
        current /= large;
        --scale;
      }
    }
  }

 private:
  struct Factors {
    Real shift, before, inverse;
  };

  Index m_, lowest_, cosines_, sines_;
  Real power_, sign_;
  std::vector<Factors> steps_;
};

}  // namespace quadriga::sphere::detail
