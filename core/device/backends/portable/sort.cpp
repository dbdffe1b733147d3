// Least-significant-digit radix sort. Each thread counts the digits in its own run of keys, a scan over
// (digit, run) tells it where they go, and it moves them in order, which keeps the sort stable.
#include "quadriga/core/device/sort.hpp"

#include <algorithm>

#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/runtime/partition.hpp"

namespace quadriga::device::detail {
namespace {

/// A thread's counters fit its first-level cache on a CPU, and its local memory on a GPU.
constexpr int digit_bits = runs_on_host ? 11 : 5;
constexpr int digits = 1 << digit_bits;

struct Pass {
  Buffers<std::uint64_t> keys;
  Buffers<Payload> values;
  Index count, runs;
  int shift = 0;
  std::uint64_t mask = 0;

  [[nodiscard]] KOKKOS_FUNCTION Index start(Index run) const { return even_split(count, runs, run); }
  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t digit(std::uint64_t key) const { return key >> shift & mask; }
};

void count_digits(Exec const& exec, Pass const& pass, Vector<Index> const& places) {
  Kokkos::parallel_for(
      "quadriga::device::count_digits"_label, range(exec, pass.runs), KOKKOS_LAMBDA(Index run) {
        Pass const own = pass;  // A local copy cannot alias the counters.
        Index counts[digits] = {};
        for (Index i = own.start(run), end = own.start(run + 1); i < end; ++i)
          ++counts[own.digit(own.keys.elements[i])];
        for (int digit = 0; digit < digits; ++digit) places(digit * own.runs + run) = counts[digit];
      });
}

void move_by_digit(Exec const& exec, Pass const& pass, Vector<Index> const& places) {
  Kokkos::parallel_for(
      "quadriga::device::move_by_digit"_label, range(exec, pass.runs), KOKKOS_LAMBDA(Index run) {
        Pass const own = pass;
        Index next[digits];
        for (int digit = 0; digit < digits; ++digit) next[digit] = places(digit * own.runs + run);
        for (Index i = own.start(run), end = own.start(run + 1); i < end; ++i) {
          std::uint64_t const key = own.keys.elements[i];
          Index const place = next[own.digit(key)]++;
          own.keys.spare[place] = key;
          if (own.values.elements != nullptr) own.values.spare[place] = own.values.elements[i];
        }
      });
}

}  // namespace

bool radix_sort(Exec const& exec, Buffers<std::uint64_t> keys, Buffers<Payload> values, Index count, int bits,
                Workspace& workspace) {
  Index const runs = std::min<Index>(ceil_div(count, Index{8} * digits), exec.concurrency());
  Vector<Index> const places(workspace.take<Index>(runs * digits), runs * digits);
  auto const passes = static_cast<int>(ceil_div(bits, digit_bits));
  Pass pass{keys, values, count, runs};
  Workspace of_scan;  // The portable scan takes nothing from it.
  for (int done = 0; done < passes; ++done) {
    auto const end = static_cast<int>(even_split(bits, passes, done + 1));
    pass.mask = (std::uint64_t{1} << (end - pass.shift)) - 1;
    count_digits(exec, pass, places);
    exclusive_scan(exec, places, of_scan);
    move_by_digit(exec, pass, places);
    std::swap(pass.keys.elements, pass.keys.spare);
    std::swap(pass.values.elements, pass.values.spare);
    pass.shift = end;
  }
  exec.fence();
  return passes % 2 == 1;
}

}  // namespace quadriga::device::detail
