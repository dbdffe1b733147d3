#include "quadriga/core/optimize/built_in.hpp"

#include <cmath>
#include <numbers>

namespace quadriga::optimize {
namespace {

/// sin(pi z)^2, which is (1 - cos(2 pi z)) / 2 without the cancellation near a minimum.
template <class T>
KOKKOS_INLINE_FUNCTION T sin_pi_squared(T z) {
  T const sine = math::sin(std::numbers::pi_v<T> * (z - math::nearbyint(z)));
  return sine * sine;
}

/// Scores one point on each thread, taking its arguments one at a time, so that it needs no memory of its own.
template <class T, Function Kind>
struct Score {
  Points<T> points;
  T* values;
  T const *optimum, *rotation, *weights;
  T minimiser;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION T argument(Index point, Index i) const {
    if (optimum == nullptr) return points(point, i);
    if (rotation == nullptr) return points(point, i) - optimum[i];
    T z = 0;
    for (Index j = 0; j < points.dimension; ++j)
      z += rotation[i * points.dimension + j] * (points(point, j) - optimum[j]);
    return z + minimiser;
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index point) const {
    T sum = 0, other = Kind == Function::griewank ? 1 : 0;
    for (Index i = 0; i < points.dimension; ++i) {
      T const z = argument(point, i);
      if constexpr (Kind == Function::sphere) {
        sum += z * z;
      } else if constexpr (Kind == Function::ellipsoid) {
        sum += weights[i] * z * z;
      } else if constexpr (Kind == Function::rosenbrock) {
        if (i > 0) sum += 100 * (z - other * other) * (z - other * other) + (1 - other) * (1 - other);
        other = z;
      } else if constexpr (Kind == Function::rastrigin) {
        sum += z * z + 20 * sin_pi_squared(z);
      } else if constexpr (Kind == Function::ackley) {
        sum += z * z;
        other += sin_pi_squared(z);
      } else if constexpr (Kind == Function::griewank) {
        sum += z * z;
        other *= math::cos(z * weights[i]);
      } else {
        // Beyond 500 Schwefel's function has deeper valleys, which a rotation would bring inside the bounds.
        T const inside = optimum == nullptr ? z : math::fmin(math::fmax(z, T{-500}), T{500});
        sum += T(418.98288727243371) - inside * math::sin(math::sqrt(math::fabs(inside))) + (z - inside) * (z - inside);
      }
    }
    T const n = static_cast<T>(points.dimension);
    if constexpr (Kind == Function::ackley) {
      sum = 0 - 20 * math::expm1(T(-0.2) * math::sqrt(sum / n)) - std::numbers::e_v<T> * math::expm1(-2 * other / n);
    } else if constexpr (Kind == Function::griewank) {
      sum = sum / 4000 + (1 - other);
    }
    values[point] = sum;
  }
};

std::vector<double> weights_of(Landscape const& landscape) {
  std::vector<double> weights;
  auto const last = static_cast<double>(std::max<Index>(landscape.dimension - 1, 1));
  for (Index i = 0; i < landscape.dimension; ++i) {
    if (landscape.function == Function::ellipsoid) weights.push_back(std::pow(1e6, double(i) / last));
    if (landscape.function == Function::griewank) weights.push_back(1 / std::sqrt(double(i + 1)));
  }
  return weights;
}

template <class T>
Vector<T> upload(Exec const& exec, std::string const& label, std::vector<double> const& values) {
  return values.empty() ? Vector<T>() : to_device(exec, label, std::vector<T>(values.begin(), values.end()));
}

}  // namespace

template <class T>
BuiltIn<T>::BuiltIn(Exec const& exec, Landscape const& landscape)
    : function_(landscape.function),
      optimum_(upload<T>(exec, "quadriga::optimize::optimum"_label, landscape.optimum)),
      rotation_(upload<T>(exec, "quadriga::optimize::rotation"_label, landscape.rotation)),
      weights_(upload<T>(exec, "quadriga::optimize::weights"_label, weights_of(landscape))) {}

template <class T>
void BuiltIn<T>::score(Exec const& exec, Points<T> const& points, Vector<T> const& values) const {
  auto const launch_if_chosen = [&]<Function... Kinds>() {
    ((function_ == Kinds
          ? Kokkos::parallel_for("quadriga::optimize::score_built_in"_label, range(exec, points.count),
                                 Score<T, Kinds>{points, values.data(), optimum_.data(), rotation_.data(),
                                                 weights_.data(), static_cast<T>(plain_minimiser(Kinds))})
          : void()),
     ...);
  };
  launch_if_chosen.template operator()<Function::sphere, Function::ellipsoid, Function::rosenbrock, Function::rastrigin,
                                       Function::ackley, Function::griewank, Function::schwefel>();
}

template class BuiltIn<float>;
template class BuiltIn<double>;

}  // namespace quadriga::optimize
