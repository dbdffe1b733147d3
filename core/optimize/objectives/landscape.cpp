#include "quadriga/core/optimize/objectives/landscape.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/random.hpp"

namespace quadriga::optimize {
namespace {

/// Keeps an instance's draws apart from those of a search whose seed is the same number.
constexpr std::uint64_t instance_seed = 0x696e7374616e6365;

/// Orthonormalises rows of Gaussian numbers, which gives every rotation and reflection the same chance.
std::vector<double> random_rotation(Index size, std::uint64_t instance) {
  std::vector<double> matrix(size * size);
  for (Index k = 0; k < size * size; ++k) {
    RandomBits const bits = random_bits(instance_seed, size + k, instance);
    matrix[k] = std::sqrt(-2 * std::log1p(-bits.uniform(0))) * std::cos(2 * std::numbers::pi * bits.uniform(1));
  }
  for (Index i = 0; i < size; ++i) {
    double* const row = &matrix[i * size];
    for (Index k = 0; k < 2 * i; ++k) {  // The second round removes what rounding left of the first.
      double const* const earlier = &matrix[k % i * size];
      double const overlap = std::transform_reduce(row, row + size, earlier, 0.0);
      for (Index j = 0; j < size; ++j) row[j] -= overlap * earlier[j];
    }
    double const norm = std::sqrt(std::transform_reduce(row, row + size, row, 0.0));
    for (Index j = 0; j < size; ++j) row[j] /= norm;
  }
  return matrix;
}

}  // namespace

Bounds usual_bounds(Function function, Index dimension) {
  constexpr std::array reach{10.0, 5.0, 5.0, 5.12, 32.768, 600.0, 500.0};
  double const upper = reach.at(static_cast<std::size_t>(function));
  return {std::vector(dimension, -upper), std::vector(dimension, upper)};
}

double plain_minimiser(Function function) {
  if (function == Function::schwefel) return 420.96874635998203;
  return function == Function::rosenbrock ? 1 : 0;
}

Landscape make_landscape(Function function, Bounds const& bounds, std::uint64_t instance) {
  Landscape landscape{function, bounds.dimension(), {}, {}};
  if (function == Function::rosenbrock && landscape.dimension < 2)
    throw InputError("rosenbrock needs at least 2 variables");
  if (instance == 0) return landscape;
  for (Index d = 0; d < landscape.dimension; ++d) {
    double const fraction = 0.1 + 0.8 * random_bits(instance_seed, d, instance).uniform();
    landscape.optimum.push_back(std::lerp(bounds.lower[d], bounds.upper[d], fraction));
  }
  if (function == Function::sphere) return landscape;
  if (landscape.dimension > largest_rotated_dimension) {
    throw InputError("a rotated instance has at most " + std::to_string(largest_rotated_dimension) +
                     " variables, not " + std::to_string(landscape.dimension));
  }
  landscape.rotation = random_rotation(landscape.dimension, instance);
  return landscape;
}

}  // namespace quadriga::optimize
