// A merge sort: short runs are ordered by counting, and then merged in pairs along the merge path
// (Green, McColl and Bader, ICS 2012), so that every pass keeps all threads busy.
#include "quadriga/core/optimize/detail/ranking.hpp"

#include "quadriga/core/runtime/kernel_lambda.hpp"
#include "quadriga/core/sparse/detail/kernels.hpp"

namespace quadriga::optimize::detail {
namespace {

constexpr Index first_run = runs_on_host ? 16 : 256;
/// Items that one thread merges. It divides the length of every pair of runs.
constexpr Index piece = runs_on_host ? 2 * first_run : 4;

using sparse::detail::lesser;

template <class T>
void order_runs(Exec const& exec, Vector<T> const& merits, Vector<Ranked<T>> const& to) {
  Kokkos::parallel_for(
      "quadriga::optimize::order_runs"_label, range(exec, length(merits)), QUADRIGA_LAMBDA(Index i) {
        Index const first = i / first_run * first_run;
        int const own = static_cast<int>(i - first),
                  count = static_cast<int>(lesser(first_run, length(merits) - first));
        T const* const run = &merits(first);
        T const merit = run[own];
        int place = 0;
        for (int j = 0; j < count; ++j) place += (j < own ? run[j] <= merit : run[j] < merit) ? 1 : 0;
        to(first + place) = {merit, static_cast<std::int32_t>(i)};
      });
}

template <class T>
void merge_runs(Exec const& exec, Index run, Vector<Ranked<T>> const& from, Vector<Ranked<T>> const& to) {
  Index const count = length(from);
  Kokkos::parallel_for(
      "quadriga::optimize::merge_runs"_label, range(exec, ceil_div(count, piece)), QUADRIGA_LAMBDA(Index thread) {
        Index const out = thread * piece, first = out & ~(2 * run - 1);
        Index const middle = lesser(first + run, count), end = lesser(middle + run, count);
        // The outputs before `out` are the left run up to `left`, and the right run up to `right`.
        Index left = out - (end - middle) > first ? out - (end - middle) : first;
        for (Index high = lesser(out, middle); left < high;) {
          Index const probe = (left + high) / 2;
          if (from(probe).merit <= from(middle + (out - probe) - 1).merit) {
            left = probe + 1;
          } else {
            high = probe;
          }
        }
        Index right = middle + (out - left);
        for (Index k = out; k < lesser(out + piece, end); ++k) {
          bool const take_left = right == end || (left < middle && from(left).merit <= from(right).merit);
          to(k) = from(take_left ? left++ : right++);
        }
      });
}

}  // namespace

template <class T>
Ranking<T>::Ranking(Index count)
    : merits_(allocate<T>("quadriga::optimize::merits"_label, count)),
      sorted_(allocate<Ranked<T>>("quadriga::optimize::ranking"_label, count)),
      spare_(allocate<Ranked<T>>("quadriga::optimize::spare_ranking"_label, count)) {}

template <class T>
ConstVector<Ranked<T>> Ranking<T>::sort(Exec const& exec) const {
  Vector<Ranked<T>> current = sorted_, next = spare_;
  order_runs(exec, merits_, current);
  for (Index run = first_run; run < length(merits_); run *= 2) {
    merge_runs(exec, run, current, next);
    std::swap(current, next);
  }
  return current;
}

template class Ranking<float>;
template class Ranking<double>;

}  // namespace quadriga::optimize::detail
