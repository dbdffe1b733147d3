// Newton's method on P_n(cos theta), in theta, so that nodes near a pole keep their relative accuracy.
// Away from the poles P_n comes from Stieltjes' series, which makes the whole cost linear in n.
#include "quadriga/core/sphere/grids/gauss_nodes.hpp"

#include <cmath>
#include <complex>

#include "quadriga/core/sphere/grids/extended.hpp"

namespace quadriga::sphere::detail {
namespace {

/// Term j of the series is about j / (2 n sin theta) of the one before. Past this n sin theta, that many give 1e-21.
constexpr int series_terms = 30;

/// P_n(cos theta) and its derivative by theta.
struct Value {
  Real p, slope;
};

/// Carries P_l - P_{l-1} and 1 - cos theta, which do not cancel near the pole.
Value by_recurrence(Index n, Real theta) {
  Real const drop = 2 * std::sin(theta / 2) * std::sin(theta / 2);
  Real p = 1, difference = 0;
  for (Index l = 0; l < n; ++l) {
    difference = (Real(l) * difference - Real(2 * l + 1) * drop * p) / Real(l + 1);
    p += difference;
  }
  return {p, Real(n) * (difference - drop * p) / std::sin(theta)};
}

Real series_factor(Index n) {
  Real factor = 4 / pi;
  for (Index j = 1; j <= n; ++j) factor *= Real(j) / (Real(j) + 0.5L);
  return factor;
}

Value by_series(Index n, Real factor, Real theta) {
  Real const sin = std::sin(theta), cos = std::cos(theta);
  std::complex<Real> term = std::polar(factor / std::sqrt(2 * sin), (Real(n) + 0.5L) * theta - pi / 4);
  std::complex<Real> const turn(0.5L, -cos / (2 * sin));
  Value sum{0, 0};
  for (int j = 0; j < series_terms; ++j) {
    Real const half = j + 0.5L;
    sum.p += term.real();
    sum.slope -= (Real(n) + half) * term.imag() + half * cos / sin * term.real();
    term *= turn * (half * half / ((j + 1) * (Real(n) + half + 1)));
  }
  return sum;
}

}  // namespace

std::vector<Latitude> gauss_nodes(Index n) {
  constexpr int newton_steps = 5;  // The first guess is within 2% of the spacing, and each step squares that.
  Real const factor = series_factor(n);
  std::vector<Latitude> nodes;
  for (Index k = 0; 2 * k < n; ++k) {
    Real theta = pi * (Real(k) + 0.75L) / (Real(n) + 0.5L);
    bool const use_series = Real(n) * std::sin(theta) > series_terms;
    Value value{};
    for (int step = 0; step < newton_steps; ++step) {
      value = use_series ? by_series(n, factor, theta) : by_recurrence(n, theta);
      theta -= value.p / value.slope;
    }
    Real const cos = 2 * k + 1 == n ? 0 : std::cos(theta);
    nodes.push_back({cos, std::sin(theta), static_cast<double>(2 / (value.slope * value.slope))});
  }
  return nodes;
}

}  // namespace quadriga::sphere::detail
