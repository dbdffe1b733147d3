// The weights of equally spaced rings are samples of the Fourier series
//   |sin t| = 2 / pi (1 - 2 sum over k > 0 of cos(2kt) / (4k^2 - 1)),
// cut where the rings no longer resolve it. Away from the poles the part that is cut off comes from Euler's
// transformation of the series, which makes the whole cost linear in the number of rings.
#include "quadriga/core/sphere/grids/equiangular_nodes.hpp"

#include <cmath>

#include "quadriga/core/sphere/grids/extended.hpp"

namespace quadriga::sphere::detail {
namespace {

/// The bracket of the series, with the terms k < end.
Real cut_series(Index end, Real theta) {
  // Term j of the transformed tail is below (j + 1) / 60 of the one before, so that the last is 1e-22 of the first.
  constexpr int tail_terms = 40;
  Wide const turn = std::polar(Real{1}, 2 * theta);
  Real const sin = std::sin(theta), first = Real(end);
  if (first * sin > 30) {
    Wide const ratio = turn / (Real{1} - turn);
    Wide term = std::polar(Real{1}, 2 * first * theta) / ((Real{1} - turn) * (4 * first * first - 1)), tail = 0;
    for (int j = 0; j < tail_terms; ++j) {
      tail += term;
      term *= -ratio * (Real(j + 2) / (first + j + 1.5L));
    }
    return pi / 2 * sin + 2 * tail.real();
  }
  Real sum = 1;
  Wide wave = turn;
  for (Index k = 1; k < end; ++k, wave *= turn) sum -= 2 * wave.real() / Real(4 * k * k - 1);
  return sum;
}

}  // namespace

std::vector<Latitude> equiangular_nodes(Grid const& grid) {
  Index const circle = grid.circle(), last = circle / 4;
  // The highest wave that a circle holds counts half. Without a southern pole, it makes the northern one's weight zero.
  Real const last_factor = grid.kind() == Grid::Kind::driscoll_healy
                               ? 1 / Real(2 * last - 1)
                               : (circle % 4 == 0 ? 1 : 2) / Real(4 * last * last - 1);
  std::vector<Latitude> nodes;
  for (Index pair = 0; pair < grid.pairs(); ++pair) {
    Index const half_steps = grid.kind() == Grid::Kind::mcewen_wiaux ? pair : grid.half_steps(pair);
    Real const theta = pi * Real(half_steps) / Real(circle);
    Real const series = last == 0 ? 1 : cut_series(last, theta) - last_factor * std::cos(2 * Real(last) * theta);
    nodes.push_back({std::sin(pi * Real(circle - 2 * half_steps) / Real(2 * circle)), std::sin(theta),
                     static_cast<double>((half_steps == 0 ? 2 : 4) * series / Real(circle))});
  }
  return nodes;
}

}  // namespace quadriga::sphere::detail
