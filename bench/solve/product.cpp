#include <cstdio>

#include "bench/solve/peer.hpp"
#include "bench/solve/workloads.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/runtime/random.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"
#include "quadriga/core/sparse/convert.hpp"
#include "quadriga/io/krylov/system.hpp"

namespace quadriga::bench {
namespace {

Vector<double> random_vector(Exec const& exec, Index count) {
  return device::tabulate<double>(
      exec, "quadriga::bench::random"_label, count, KOKKOS_LAMBDA(Index i) { return random_bits(1, i).uniform(); });
}

bool time_product(Context const& context, std::string const& name, sparse::Rows<double> const& rows) {
  Exec const& exec = context.exec();
  Vector<double> const x = random_vector(exec, rows.columns);
  Vector<double> const y = krylov::constant(context, rows.shares, NAN),
                       expected = krylov::constant(context, rows.shares, 0);
  std::optional<sparse::Matrix<double>> matrix;
  double const setup = wall_seconds(context, [&] { matrix.emplace(context, rows); });
  auto const run = [&] {
    for (int i = 0; i < products_timed; ++i) matrix->spmv(x, y);
  };
  double const seconds = median_seconds(context, 5, run) / products_timed,
               peer = peer_product(context, rows, x, expected);
  Index const wrong = device::sum_over(
      exec, "quadriga::bench::compare"_label, length(y), KOKKOS_LAMBDA(Index i) {
        return math::fabs(y(i) - expected(i)) <= 1e-12 * (1 + math::fabs(expected(i))) ? 0 : 1;
      });
  std::printf("Product, %s, %.1f M entries: %.0f us; %s %.0f us; set-up %.0f ms%s\n", name.c_str(),
              1e-6 * double(length(rows.values)), 1e6 * seconds, product_peer_name(), 1e6 * peer, 1e3 * setup,
              wrong == 0 ? "" : "; WRONG");
  return wrong == 0;
}

}  // namespace

bool poisson_product(Context const& context, Index side) {
  return time_product(context, "Poisson " + std::to_string(side), krylov::poisson3d(context, side));
}

bool shuffled_product(Context const& context, Index side) {
  sparse::Rows<double> const plain = krylov::poisson3d(context, side);
  Vector<Index> const columns = plain.indices, rows = allocate<Index>("quadriga::bench::rows"_label, length(columns));
  sparse::csr_to_coo(context.exec(), plain.offsets, rows);
  Index const whole_blocks = plain.columns / 64 * 64;
  Kokkos::parallel_for(
      "quadriga::bench::shuffle"_label, range(context.exec(), 2 * length(rows)), KOKKOS_LAMBDA(Index k) {
        Index& i = k % 2 == 0 ? rows(k / 2) : columns(k / 2);
        if (i < whole_blocks) i ^= random_bits(2, i / 64).word[0] % 64;
      });
  return time_product(context, "shuffled Poisson " + std::to_string(side),
                      sparse::assemble<double>(context, plain.shares, plain.columns, {rows, columns, plain.values}));
}

bool file_product(Context const& context, std::string const& name) {
  krylov::MatrixRows<double> const matrix = io::read_matrix(context, io::Location::parse(name));
  if (auto const* const rows = std::get_if<sparse::Rows<double>>(&matrix)) return time_product(context, name, *rows);
  throw InputError(name + " is dense");
}

}  // namespace quadriga::bench
