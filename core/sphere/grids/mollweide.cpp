#include "quadriga/core/sphere/grids/mollweide.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "quadriga/core/sphere/grids/shares.hpp"

namespace quadriga::sphere {
namespace {

struct NearPixel {
  Index ring = 0, place = 0;
  double squared_chord = HUGE_VAL;
};

NearPixel nearest_in_ring(Grid const& grid, Index ring, double ring_theta, double theta, double phi) {
  Index const size = grid.ring_size(ring);
  double const step = 2 * std::numbers::pi / double(size), steps = phi / step - (grid.is_shifted(ring) ? 0.5 : 0);
  double const down = std::sin((theta - ring_theta) / 2), across = std::sin((steps - std::round(steps)) * step / 2);
  return {ring, (std::lround(steps) + size) % size,
          down * down + std::sin(theta) * std::sin(ring_theta) * across * across};
}

}  // namespace

std::vector<double> mollweide(Communicator const& comm, Grid const& grid, std::span<double const> share, Index height,
                              Seen seen) {
  using std::numbers::pi;
  LocalGrid const rows(grid, comm.rank(), comm.size());
  require_part_size("pixels", share.size(), rows.size());
  std::vector<Index> ring_starts(grid.rings(), -1);
  for (Index row = 0; row < rows.rows(); ++row) ring_starts[rows.ring(row)] = rows.first(row);
  std::vector<double> const thetas = grid.colatitudes();

  std::vector<double> picture(2 * height * height, 0);
  for (Index line = 0; line < height; ++line) {
    double const auxiliary = std::asin(1 - double(2 * line + 1) / double(height));
    double const theta = std::acos((2 * auxiliary + std::sin(2 * auxiliary)) / pi);
    Index const below = std::ranges::lower_bound(thetas, theta) - thetas.begin();
    for (Index column = 0; column < 2 * height; ++column) {
      double const x = ((double(column) + 0.5) / double(height) - 1) / std::cos(auxiliary);
      double& point = picture[2 * height * line + column];
      if (std::abs(x) > 1) {
        point = NAN;
        continue;
      }
      NearPixel nearest;
      for (Index ring = std::max<Index>(below - 1, 0); ring <= std::min(below, grid.rings() - 1); ++ring) {
        NearPixel const one =
            nearest_in_ring(grid, ring, thetas[ring], theta, (seen == Seen::from_inside ? -pi : pi) * x);
        if (one.squared_chord < nearest.squared_chord) nearest = one;
      }
      if (ring_starts[nearest.ring] >= 0) point = share[ring_starts[nearest.ring] + nearest.place];
    }
  }
  comm.all_reduce(std::span<double>(picture), Reduce::sum);
  return picture;
}

}  // namespace quadriga::sphere
