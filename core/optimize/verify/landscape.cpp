#include "quadriga/core/optimize/objectives/landscape.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "quadriga/core/optimize/expression.hpp"

namespace quadriga::optimize {
namespace {

using Wide = long double;

std::vector<Wide> arguments(Landscape const& landscape, std::span<double const> x) {
  if (landscape.optimum.empty()) return {x.begin(), x.end()};
  std::vector<Wide> z(x.size(), plain_minimiser(landscape.function));
  for (std::size_t i = 0; i < z.size(); ++i) {
    if (landscape.rotation.empty()) z[i] += Wide{x[i]} - landscape.optimum[i];
    for (std::size_t j = 0; j < z.size() && !landscape.rotation.empty(); ++j) {
      z[i] += landscape.rotation[i * z.size() + j] * (Wide{x[j]} - landscape.optimum[j]);
    }
  }
  return z;
}

Wide textbook(Landscape const& landscape, std::vector<Wide> const& z) {
  auto const n = static_cast<Wide>(z.size());
  Wide const two_pi = 2 * std::numbers::pi_v<Wide>;
  auto const sum = [&](auto const& term) {
    Wide total = 0;
    for (std::size_t i = 0; i < z.size(); ++i) total += term(i);
    return total;
  };
  Wide const squares = sum([&](std::size_t i) { return z[i] * z[i]; });
  switch (landscape.function) {
    case Function::sphere:
      return squares;
    case Function::ellipsoid:
      return sum([&](std::size_t i) { return std::pow(1e6L, i / std::max(n - 1, 1.0L)) * z[i] * z[i]; });
    case Function::rosenbrock:
      return sum([&](std::size_t i) {
        return i + 1 < z.size() ? 100 * std::pow(z[i + 1] - z[i] * z[i], 2) + std::pow(1 - z[i], 2) : 0;
      });
    case Function::rastrigin:
      return 10 * n + squares - 10 * sum([&](std::size_t i) { return std::cos(two_pi * z[i]); });
    case Function::ackley:
      return 20 + std::numbers::e_v<Wide> - 20 * std::exp(-0.2L * std::sqrt(squares / n)) -
             std::exp(sum([&](std::size_t i) { return std::cos(two_pi * z[i]); }) / n);
    case Function::griewank: {
      Wide product = 1;
      for (std::size_t i = 0; i < z.size(); ++i) product *= std::cos(z[i] / std::sqrt(Wide(i + 1)));
      return 1 + squares / 4000 - product;
    }
    case Function::schwefel:
      break;
  }
  return 418.98288727243371L * n - sum([&](std::size_t i) {
           Wide const inside = landscape.optimum.empty() ? z[i] : std::clamp(z[i], -500.0L, 500.0L);
           return inside * std::sin(std::sqrt(std::abs(inside))) - std::pow(z[i] - inside, 2);
         });
}

}  // namespace

bool has_value(Landscape const& landscape, std::span<double const> point, double value, double epsilon) {
  std::vector<Wide> z = arguments(landscape, point);
  Wide const exact = textbook(landscape, z);

  // Rounding acts like moving every argument a little, and then disturbs the sum of the terms.
  Wide size = plain_minimiser(landscape.function), moved = 0;
  for (double const coordinate : point) size = std::max<Wide>(size, std::abs(coordinate));
  for (double const coordinate : landscape.optimum) size = std::max<Wide>(size, std::abs(coordinate));
  auto const n = static_cast<Wide>(z.size());
  for (std::size_t period : {1, 2, 3}) {
    std::vector<Wide> nudged = z;
    for (std::size_t i = 0; i < z.size(); ++i) nudged[i] += (i % period == 0 ? 4 : -4) * epsilon * size * std::sqrt(n);
    moved = std::max(moved, std::abs(textbook(landscape, nudged) - exact));
  }
  Wide constants = 0;  // Terms that cancel at the minimum.
  if (landscape.function >= Function::rastrigin) constants = landscape.function == Function::schwefel ? 419 * n : 1;
  return std::abs(value - exact) <=
         4 * moved + (n + 16) * epsilon * (std::abs(exact) + constants) + underflow_error(epsilon);
}

}  // namespace quadriga::optimize
