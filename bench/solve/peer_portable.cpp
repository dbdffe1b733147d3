#include "bench/solve/peer.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"

namespace quadriga::bench {

char const* product_peer_name() { return "plain CSR"; }

double peer_product(Context const& context, sparse::Rows<double> const& a, Vector<double> const& x,
                    Vector<double> const& y) {
  Vector<Index> const offsets = a.offsets;
  Vector<double> const values = a.values;
  auto const columns = converted<std::int32_t>(context.exec(), a.indices);
  auto const multiply_row = KOKKOS_LAMBDA(Index row) {
    double sum = 0;
    for (Index k = offsets(row); k < offsets(row + 1); ++k) sum += values(k) * x(columns(k));
    y(row) = sum;
  };
  auto const run = [&] {
    for (int i = 0; i < products_timed; ++i) {
      Kokkos::parallel_for("quadriga::bench::plain_product"_label, range(context.exec(), length(y)), multiply_row);
    }
  };
  return median_seconds(context, 5, run) / products_timed;
}

}  // namespace quadriga::bench
