#include <algorithm>
#include <cmath>
#include <cstdio>

#include "bench/graph/peers.hpp"
#include "bench/graph/workloads.hpp"
#include "quadriga/core/runtime/random.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"
#include "quadriga/core/sparse/convert.hpp"

namespace quadriga::bench {
namespace {

template <class Length>
std::vector<Index> make_offsets(Index rows, Length const& row_length) {
  std::vector<Index> offsets(rows + 1);
  for (Index row = 0; row < rows; ++row) offsets[row + 1] = offsets[row] + row_length(row);
  return offsets;
}

/// Whether each entry lies in the row that it names.
template <class T>
bool is_right(Exec const& exec, Vector<T> const& offsets, Vector<T> const& rows) {
  Index wrong = 0;
  Kokkos::parallel_reduce(
      "quadriga::bench::check_rows"_label, range(exec, length(rows)),
      KOKKOS_LAMBDA(Index k, Index & sum) {
        T const row = rows(k);
        if (row < 0 || row + 1 >= length(offsets) || k < offsets(row) || k >= offsets(row + 1)) ++sum;
      },
      wrong);
  return wrong == 0;
}

template <class T>
bool measure(Context const& context, std::string const& shape, std::vector<Index> const& wide) {
  Exec const& exec = context.exec();
  auto const offsets = to_device(exec, "quadriga::bench::offsets", std::vector<T>(wide.begin(), wide.end()));
  auto const rows = allocate<T>("quadriga::bench::rows", wide.back());
  fill(exec, rows, -1);
  device::Workspace workspace;
  double const seconds = median_seconds(context, 11, [&] { sparse::csr_to_coo(exec, offsets, rows, 0, workspace); });
  bool right = is_right(exec, offsets, rows);
  std::printf("CSR to COO, %s, %zu-bit, %zu entries: %.3f ms, %.0f GB/s", shape.c_str(), 8 * sizeof(T), rows.size(),
              1e3 * seconds, 1e-9 * static_cast<double>((rows.size() + offsets.size()) * sizeof(T)) / seconds);
  if constexpr (sizeof(T) == 4) {
    fill(exec, rows, -1);
    std::printf("; %s %.3f ms", peer_name().c_str(), 1e3 * peer_csr_to_coo(context, offsets, rows));
    right = right && is_right(exec, offsets, rows);
  }
  std::printf("; %s\n", right ? "verified" : "WRONG");
  return right;
}

}  // namespace

bool csr_to_coo(Context const& context, int scale) {
  if (context.ranks() > 1) throw InputError("CSR to COO sends no messages; run it on one rank");
  bool right = true;
  auto const both_widths = [&](std::string const& shape, std::vector<Index> const& offsets) {
    if (offsets.back() <= graph::max_vertices) right = measure<std::int32_t>(context, shape, offsets) && right;
    right = measure<Index>(context, shape, offsets) && right;
  };
  Index const entries = Index{1} << scale;
  both_widths("rows of 16", make_offsets(entries / 16, [](Index) { return 16; }));
  both_widths("rows of 2", make_offsets(entries / 2, [](Index) { return 2; }));
  both_widths("power law", make_offsets(entries / 16, [&](Index row) {
                double const degree = 2 * std::pow(1 - random_bits(0, row).uniform(), -1 / 1.1);
                return static_cast<Index>(std::min(degree, static_cast<double>(entries) / 64));
              }));
  return right;
}

}  // namespace quadriga::bench
