#include "quadriga/core/optimize/objectives/cluster.hpp"

#include <cmath>
#include <limits>
#include <string>

#include "quadriga/core/runtime/error.hpp"

namespace quadriga::optimize {

Bounds cluster_bounds(Index atoms) {
  if (atoms < 2 || atoms > largest_cluster) {
    throw InputError("a cluster has from 2 to " + std::to_string(largest_cluster) + " atoms, not " +
                     std::to_string(atoms));
  }
  double const reach = 0.9 * std::cbrt(double(atoms)) + 0.75;
  return {std::vector(3 * atoms, -reach), std::vector(3 * atoms, reach)};
}

bool has_energy(std::span<double const> point, double value, double epsilon) {
  long double energy = 0, size = 0;
  for (std::size_t i = 0; i < point.size(); i += 3) {
    for (std::size_t j = 0; j < i; j += 3) {
      auto const apart = [&](int axis) { return static_cast<long double>(point[i + axis]) - point[j + axis]; };
      long double const attraction = std::pow(std::hypot(apart(0), apart(1), apart(2)), -6.0L);
      energy += 4 * attraction * (attraction - 1);
      size += 4 * attraction * (attraction + 1);
    }
  }
  // The kernels sum in double precision, and round once.
  return std::abs(value - energy) <= epsilon * std::abs(energy) + 64 * std::numeric_limits<double>::epsilon() * size;
}

}  // namespace quadriga::optimize
