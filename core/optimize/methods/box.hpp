// The bounds on the device, and batches of points inside them.
#pragma once

#include <cmath>

#include "quadriga/core/optimize/local/scale.hpp"
#include "quadriga/core/optimize/objective.hpp"

namespace quadriga::optimize::detail {

/// One variable's range.
template <class T>
struct alignas(2 * sizeof(T)) Side {
  T lower, upper, middle;
  T half_width;  ///< An integer variable's is a half wider, so that rounding gives its ends their share.
  bool is_integer;

  /// The nearest value that the variable may take. NaN gives the lower end.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION T confine(T place) const {
    if (is_integer) place = std::nearbyint(place) + T{0};
    return place >= lower ? (place > upper ? upper : place) : lower;
  }

  /// Whether local refinement may move it.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool slides() const { return lower < upper && !is_integer; }

  /// The place at `fraction`, in (-1, 1), of `reach` from `centre`. The multiply-add is fused by hand, so that every
  /// kernel which makes the same point again gets the same bits.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION T near(T centre, T reach, T fraction) const {
    return confine(std::fma(reach, fraction, centre));
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION T anywhere(T fraction) const { return near(middle, half_width, fraction); }
};

/// `count` points in `data`, laid out as suits the device.
template <class T>
KOKKOS_INLINE_FUNCTION Points<T> lay_out(T* data, Index count, Index dimension) {
  return {data, count, dimension, runs_on_host ? dimension : 1, runs_on_host ? 1 : count};
}

/// A batch's points one after another, on the host. It has at least one. Waits for the device.
inline std::vector<double> download(Exec const& exec, Points<double> points) {
  Index const n = points.dimension, extent = &points(points.count - 1, n - 1) - points.data + 1;
  std::vector<double> stored = to_host(exec, Vector<double>(points.data, extent)), rows(points.count * n);
  points.data = stored.data();
  for (Index e = 0; e < std::ssize(rows); ++e) rows[e] = points(e / n, e % n);
  return rows;
}

/// Memory for a batch of points.
template <class T>
class Batch {
 public:
  Batch(Index count, Index dimension)
      : storage_(allocate<T>("quadriga::optimize::points"_label, count * dimension)),
        points_(lay_out(storage_.data(), count, dimension)) {}

  [[nodiscard]] Points<T> const& points() const { return points_; }

 private:
  Vector<T> storage_;
  Points<T> points_;
};

}  // namespace quadriga::optimize::detail
