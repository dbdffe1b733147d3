#include "quadriga/core/dense/magnitudes.hpp"

#include <array>

namespace quadriga::dense {
namespace {

using Extremes = Kokkos::MinMax<double>::value_type;

template <class T>
struct WidenRange {
  T const* values;
  KOKKOS_INLINE_FUNCTION void operator()(Index i, Extremes& range) const {
    double const size = magnitude(values[i]);
    if (size > 0 && size < range.min_val) range.min_val = size;
    if (size > range.max_val) range.max_val = size;
  }
};

}  // namespace

template <Scalar T>
MagnitudeRange magnitude_range(Context const& context, Vector<T> const& values) {
  Extremes own;
  own.max_val = 0;
  if (length(values) > 0) {
    Kokkos::parallel_reduce("quadriga::dense::magnitude_range"_label, range(context.exec(), length(values)),
                            WidenRange<T>{values.data()}, Kokkos::MinMax<double>(own));
  }
  std::array<double, 2> ends{-HUGE_VAL, 0};
  if (own.max_val > 0) ends = {-own.min_val, own.max_val};
  context.comm().all_reduce(std::span<double>(ends), Reduce::max);
  return {-ends[0], ends[1]};
}

#define QUADRIGA_INSTANTIATE(T) template MagnitudeRange magnitude_range(Context const&, Vector<T> const&);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::dense
