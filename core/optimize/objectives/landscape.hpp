// The built-in test functions, described on the host. docs/optimize.md has their formulas.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "quadriga/core/optimize/driver/bounds.hpp"

namespace quadriga::optimize {

enum class Function { sphere, ellipsoid, rosenbrock, rastrigin, ackley, griewank, schwefel };

/// f(x) = function(z). In the plain form z = x; in an instance z = R (x - optimum) + the plain form's minimiser.
struct Landscape {
  Function function = Function::sphere;
  Index dimension = 0;
  std::vector<double> optimum;   ///< Empty in the plain form.
  std::vector<double> rotation;  ///< R, by rows. Empty in the plain form, and for the sphere, which it leaves as it is.
};

/// A rotation takes time cubic in the dimension to make.
inline constexpr Index largest_rotated_dimension = 2000;

/// The range that a function is usually searched in.
[[nodiscard]] Bounds usual_bounds(Function function, Index dimension);

/// The value of every coordinate at the plain form's minimum, which is 0.
[[nodiscard]] double plain_minimiser(Function function);

/// Instance 0 is the plain form. Any other has a random rotation, and its optimum in the middle 80% of `bounds`.
[[nodiscard]] Landscape make_landscape(Function function, Bounds const& bounds, std::uint64_t instance = 0);

/// Whether `value` is f(point), to the rounding of arithmetic with this machine epsilon. Uses the textbook formulas in
/// extended precision, and shares no code with the kernels.
[[nodiscard]] bool has_value(Landscape const& landscape, std::span<double const> point, double value, double epsilon);

}  // namespace quadriga::optimize
