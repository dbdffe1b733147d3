// Against KokkosBlas and KokkosSparse.
#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas2_gemv.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include "bench/dense/comparisons.hpp"
#include "bench/dense/measure.hpp"
#include "quadriga/core/dense/gemv.hpp"
#include "quadriga/core/dense/vectors.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/runtime/random.hpp"
#include "quadriga/core/sparse/matrix.hpp"

namespace quadriga::bench {
namespace {

constexpr int calls_timed = 10;
using Device = Kokkos::Device<Exec, Memory>;

Vector<double> random_vector(Exec const& exec, Index count, Index seed) {
  return device::tabulate<double>(
      exec, "quadriga::bench::random"_label, count, KOKKOS_LAMBDA(Index i) { return random_bits(seed, i).uniform(); });
}

Vector<int> narrowed(Exec const& exec, Vector<Index> const& indices) {
  return device::tabulate<int>(
      exec, "quadriga::bench::indices"_label, length(indices), KOKKOS_LAMBDA(Index i) { return int(indices(i)); });
}

}  // namespace

std::vector<Comparison> compare_vectors(Context const& context, Index elements) {
  Exec const& exec = context.exec();
  Vector<double> const x = random_vector(exec, elements, 1), y = random_vector(exec, elements, 2),
                       z = random_vector(exec, elements, 2);
  dense::FusedReduction reduction(context);
  std::string const size = ", " + std::to_string(elements);
  double ours = 0, theirs = 0;
  return {
      {"axpby" + size, "KokkosBlas::axpby",
       seconds_per_call(context, calls_timed, [&] { dense::axpby<double>(exec, 2, x, 0.5, y); }),
       seconds_per_call(context, calls_timed, [&] { KokkosBlas::axpby(2.0, x, 0.5, z); }), difference(exec, y, z)},
      {"dot" + size, "KokkosBlas::dot",
       seconds_per_call(context, calls_timed, [&] { ours = dense::dot(reduction, x, y); }),
       seconds_per_call(context, calls_timed, [&] { theirs = KokkosBlas::dot(x, y); }), std::abs(ours / theirs - 1)},
      {"norm" + size, "KokkosBlas::nrm2",
       seconds_per_call(context, calls_timed, [&] { ours = dense::norm(reduction, x); }),
       seconds_per_call(context, calls_timed, [&] { theirs = KokkosBlas::nrm2(x); }), std::abs(ours / theirs - 1)}};
}

/// The matrix is stored by rows, as the solver's are.
Comparison compare_gemv(Context const& context, Index side) {
  Exec const& exec = context.exec();
  Vector<double> const values = random_vector(exec, side * side, 1), x = random_vector(exec, side, 2),
                       y = random_vector(exec, side, 3), z = random_vector(exec, side, 4);
  dense::MatrixView<double> const ours{values.data(), side, side, side};
  Kokkos::View<double const**, Kokkos::LayoutRight, Device> const theirs(values.data(), side, side);
  return {"GEMV, " + std::to_string(side) + "^2", "KokkosBlas::gemv",
          seconds_per_call(context, calls_timed, [&] { dense::gemv<double>(exec, ours, x.data(), false, y); }),
          seconds_per_call(context, calls_timed, [&] { KokkosBlas::gemv("N", 1.0, theirs, x, 0.0, z); }),
          difference(exec, y, z)};
}

Comparison compare_spmv(Context const& context, Index side) {
  Exec const& exec = context.exec();
  sparse::Rows<double> const rows = krylov::poisson3d(context, side);
  auto const size = int(rows.columns);
  Vector<double> const x = random_vector(exec, size, 1), y = random_vector(exec, size, 2),
                       z = random_vector(exec, size, 3);
  sparse::Matrix<double> const ours(context, rows);
  Vector<int> const offsets = narrowed(exec, rows.offsets), columns = narrowed(exec, rows.indices);
  exec.fence();
  KokkosSparse::CrsMatrix<double, int, Device, void, int> const theirs(
      "quadriga::bench::poisson", size, size, int(length(columns)), rows.values, offsets, columns);
  return {"SpMV, Poisson " + std::to_string(side) + "^3", "KokkosSparse::spmv",
          seconds_per_call(context, calls_timed, [&] { ours.spmv(x, y); }),
          seconds_per_call(context, calls_timed, [&] { KokkosSparse::spmv("N", 1.0, theirs, x, 0.0, z); }),
          difference(exec, y, z)};
}

}  // namespace quadriga::bench
