// What the machine computes with: several values side by side, which share the cost of reading the instructions, or one
// value with its derivatives.
#pragma once

#include "quadriga/core/optimize/formula/functions.hpp"

namespace quadriga::optimize::detail {

template <int Width>
struct alignas(Width % 2 == 0 ? 16 : 8) Lanes {
  double lane[Width];

  template <class Each>
  KOKKOS_FORCEINLINE_FUNCTION static Lanes of(Each const& each) {
    Lanes lanes;
    for (int k = 0; k < Width; ++k) lanes.lane[k] = each(k);
    return lanes;
  }
  KOKKOS_FORCEINLINE_FUNCTION static Lanes constant(double number) {
    return of([&](int) { return number; });
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double lead() const { return lane[0]; }

  KOKKOS_FORCEINLINE_FUNCTION Lanes operator+(Lanes const& b) const {
    return of([&](int k) { return lane[k] + b.lane[k]; });
  }
  KOKKOS_FORCEINLINE_FUNCTION Lanes operator-(Lanes const& b) const {
    return of([&](int k) { return lane[k] - b.lane[k]; });
  }
  KOKKOS_FORCEINLINE_FUNCTION Lanes operator*(Lanes const& b) const {
    return of([&](int k) { return lane[k] * b.lane[k]; });
  }
  KOKKOS_FORCEINLINE_FUNCTION Lanes operator/(Lanes const& b) const {
    return of([&](int k) { return lane[k] / b.lane[k]; });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lanes through(Call call) const {
    if (call == Call::negate) return of([&](int k) { return -lane[k]; });
    if (call == Call::exp) return of([&](int k) { return math::exp(lane[k]); });
    if (call == Call::cos || call == Call::sin) {
      bool reducible = true;
      for (double const angle : lane) reducible &= math::fabs(angle) < largest_plain_angle;
      if (reducible) return of([&](int k) { return plain_sine(lane[k], call == Call::cos ? 0.5 : 0); });
    }
    return of([&](int k) { return apply(call, lane[k]); });
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lanes through(Call call, Lanes const& b) const {
    return of([&](int k) { return apply(call, lane[k], b.lane[k]); });
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lanes choose(Lanes const& yes, Lanes const& no) const {
    return of([&](int k) { return math::isnan(lane[k]) ? lane[k] : (lane[k] != 0 ? yes.lane[k] : no.lane[k]); });
  }
};

/// Forward differentiation by `Width` variables at once.
template <int Width>
struct Dual {
  Lanes<Width> slope;
  double value;

  KOKKOS_FORCEINLINE_FUNCTION static Dual constant(double number) { return {Lanes<Width>::constant(0), number}; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double lead() const { return value; }

  /// The slopes times `factor`. What does not vary still does not, even if the factor is not finite.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lanes<Width> times(double factor) const {
    if (math::isfinite(factor)) return slope * Lanes<Width>::constant(factor);
    return Lanes<Width>::of([&](int k) { return slope.lane[k] == 0 ? 0 : slope.lane[k] * factor; });
  }

  KOKKOS_FORCEINLINE_FUNCTION Dual operator+(Dual const& b) const { return {slope + b.slope, value + b.value}; }
  KOKKOS_FORCEINLINE_FUNCTION Dual operator-(Dual const& b) const { return {slope - b.slope, value - b.value}; }
  KOKKOS_FORCEINLINE_FUNCTION Dual operator*(Dual const& b) const {
    return {times(b.value) + b.times(value), value * b.value};
  }
  KOKKOS_FORCEINLINE_FUNCTION Dual operator/(Dual const& b) const {
    double const inverse = 1 / b.value, ratio = value / b.value;
    return {times(inverse) - b.times(ratio * inverse), ratio};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Dual through(Call call) const {
    double const result = apply(call, value);
    return {times(detail::slope(call, value, result)), result};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Dual through(Call call, Dual const& b) const {
    double const result = apply(call, value, b.value);
    Slopes const by = slopes(call, value, b.value, result);
    return {times(by.by_first) + b.times(by.by_second), result};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Dual choose(Dual const& yes, Dual const& no) const {
    return math::isnan(value) ? *this : (value != 0 ? yes : no);
  }
};

}  // namespace quadriga::optimize::detail
