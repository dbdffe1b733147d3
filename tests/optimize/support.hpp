#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <functional>

#include "quadriga/core/optimize/optimizer.hpp"
#include "tests/support/harness.hpp"

namespace quadriga::optimize {

using test::comm;
using test::context;
using testing::HasSubstr;
using Point = std::vector<double>;

inline constexpr std::array all_methods{Method::bees,  Method::bees_simple, Method::de,
                                        Method::cmaes, Method::hopping,     Method::automatic};

struct Found {
  OptimizeResult result;
  Point point, history;

  explicit Found(OptimizeResult const& given)
      : result(given),
        point(given.best_point.begin(), given.best_point.end()),
        history(given.history.begin(), given.history.end()) {}

  /// All that must not depend on ranks, threads or pauses.
  [[nodiscard]] auto essence() const {
    return std::tuple(point, history, result.best_value, result.evaluations, result.invalid_evaluations,
                      result.restarts);
  }
};

/// This rank alone.
inline Context const& alone() {
  static auto const* const place = new Context(MPI_COMM_SELF);  // It cannot be destroyed once MPI has ended.
  return *place;
}

template <class T>
Found minimise(Objective<T> const& objective, Bounds const& bounds, OptimizeOptions const& options,
               Context const& place = context(), Objective<T> const* violation = nullptr) {
  return Found(Optimizer<T>(place, objective, bounds, options, violation).run());
}

inline Bounds cube(Index dimension, double lower, double upper) {
  return {Point(dimension, lower), Point(dimension, upper)};
}

/// The objective at points that are given one after another.
template <class T>
std::vector<T> scores_of(Objective<T> const& objective, std::vector<T> const& coordinates, Index dimension) {
  Exec const& exec = context().exec();
  auto const points = to_device(exec, "points", coordinates);
  auto const values = allocate<T>("values", length(points) / dimension);
  objective.score(exec, {points.data(), length(values), dimension, dimension, 1}, values);
  return to_host(exec, values);
}

/// For checks of quality, which do not depend on the ranks: each rank makes its share of them alone.
inline bool is_mine(Index check) { return check % comm().size() == comm().rank(); }

/// Scores on the host with a plain function, and keeps every point that it was asked about.
template <class T>
class Watched final : public Objective<T> {
 public:
  explicit Watched(std::function<double(Point const&)> function) : function_(std::move(function)) {}

  void score(Exec const& exec, Points<T> const& points, Vector<T> const& values) const override {
    std::vector<T> coordinates = to_host(exec, Vector<T>(points.data, points.count * points.dimension)), scores;
    Points<T> on_host = points;
    on_host.data = coordinates.data();
    for (Index i = 0; i < points.count; ++i) {
      Point& point = seen.emplace_back();
      for (Index d = 0; d < points.dimension; ++d) point.push_back(on_host(i, d));
      scores.push_back(T(function_(point)));
    }
    copy(exec, values, scores);
    exec.fence();
  }

  /// Over all ranks.
  template <class Predicate>
  [[nodiscard]] Index count(Predicate const& predicate) const {
    return comm().all_reduce<Index>(std::count_if(seen.begin(), seen.end(), predicate), Reduce::sum);
  }

  mutable std::vector<Point> seen;

 private:
  std::function<double(Point const&)> function_;
};

}  // namespace quadriga::optimize
