// Against the nearest routines of KokkosBatched. Its LU does not pivot, which these matrices do not need.
#include <KokkosBatched_LU_Decl.hpp>
// The former declares what these define or use.
#include <KokkosBatched_InverseLU_Decl.hpp>
#include <KokkosBatched_LU_Serial_Impl.hpp>
#include <KokkosBatched_LU_Team_Impl.hpp>
#include <KokkosBatched_Trsm_Serial_Impl.hpp>

#include "bench/dense/comparisons.hpp"
#include "bench/dense/measure.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/krylov/preconditioners/makers.hpp"
#include "quadriga/core/optimize/methods/cholesky.hpp"
#include "quadriga/core/optimize/methods/team.hpp"

namespace quadriga::bench {
namespace {

namespace methods = optimize::detail;
using Unblocked = KokkosBatched::Algo::LU::Unblocked;
using Block = Kokkos::View<double**, Kokkos::LayoutStride, Kokkos::AnonymousSpace>;

/// The job of krylov::detail::invert_blocks(), with the result in the same layout.
Vector<double> invert_blocks_by_lu(Exec const& exec, sparse::Rows<double> const& rows, int size) {
  Vector<Index> const offsets = rows.offsets, indices = rows.indices;
  Vector<double> const values = rows.values;
  Index const height = rows.columns;
  Vector<double> const factors = zeros<double>(exec, "quadriga::bench::factors"_label, height * size);
  Vector<double> inverses = zeros<double>(exec, "quadriga::bench::inverses"_label, height * size);
  Kokkos::parallel_for(
      "quadriga::bench::invert_blocks"_label, range(exec, ceil_div(height, size)), KOKKOS_LAMBDA(Index block) {
        Index const first = block * size, count = lesser<Index>(size, height - first);
        Kokkos::LayoutStride const layout(count, 1, count, height);
        Block const lu(&factors(first), layout), inverse(&inverses(first), layout);
        for (Index i = 0; i < count; ++i) {
          inverse(i, i) = 1;
          for (Index k = offsets(first + i); k < offsets(first + i + 1); ++k) {
            if (Index const j = indices(k) - first; j >= 0 && j < count) lu(i, j) = values(k);
          }
        }
        KokkosBatched::SerialLU<Unblocked>::invoke(lu);
        KokkosBatched::SerialSolveLU<KokkosBatched::Trans::NoTranspose, Unblocked>::invoke(lu, inverse);
      });
  return inverses;
}

/// The Cholesky factor is U^T, with each column divided by the root of its diagonal entry.
KOKKOS_INLINE_FUNCTION void cholesky_by_lu(Team const& team, int n, double const* matrix, double* work,
                                           double* factor) {
  methods::share_out(team, n * n, [&](int e) { work[e] = matrix[e]; });
  team.team_barrier();
  KokkosBatched::TeamLU<Team, Unblocked>::invoke(
      team, Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::AnonymousSpace>(work, n, n));
  team.team_barrier();
  methods::share_out(team, n * n, [&](int e) {
    if (e % n >= e / n) factor[e] = work[e] / math::sqrt(work[e / n * (n + 1)]);
  });
}

void factor_in_block(Exec const& exec, int n, double const* matrix, double* factor) {
  device::launch_blocks<methods::CholeskyTiles>(
      exec, "quadriga::bench::cholesky"_label, {1, methods::MatrixTile::threads},
      QUADRIGA_LAMBDA(device::Block const& block, methods::CholeskyTiles& shared) {
        methods::block_cholesky(block, n, n, matrix, factor, shared);
      });
}

/// The work is in scratch memory if it fits.
void factor_in_team(Exec const& exec, int n, double const* matrix, double* spare, double* factor) {
  Index const numbers = Index{n} * (n + 1);
  bool const fits = numbers < methods::most_fast_numbers;
  Kokkos::parallel_for(
      "quadriga::bench::cholesky_by_lu"_label, methods::teams_with_scratch(exec, 1, 256, fits ? numbers : 1),
      KOKKOS_LAMBDA(Team const& team) {
        cholesky_by_lu(team, n, matrix, fits ? methods::scratch_numbers(team, numbers) : spare, factor);
      });
}

}  // namespace

Comparison compare_block_inverses(Context const& context, Index side, int block) {
  sparse::Rows<double> const rows = krylov::poisson3d(context, side);
  Vector<double> ours, theirs;
  return {"Blocks of " + std::to_string(block) + ", Poisson " + std::to_string(side) + "^3", "SerialLU, SerialSolveLU",
          seconds_per_call(context, 1, [&] { ours = krylov::detail::invert_blocks(context, rows, block); }),
          seconds_per_call(context, 1, [&] { theirs = invert_blocks_by_lu(context.exec(), rows, block); }),
          difference(context.exec(), ours, theirs)};
}

Comparison compare_cholesky(Context const& context, int size) {
  Exec const& exec = context.exec();
  auto const n = int(round_up(size, methods::abreast));
  Index const entries = Index{n} * n;
  Vector<double> const matrix = device::tabulate<double>(
      exec, "quadriga::bench::covariance"_label, entries, KOKKOS_LAMBDA(Index e) {
        Index const distance = e / n - e % n;
        return 1 / (1 + math::fabs(double(distance)));
      });
  Vector<double> const work = zeros<double>(exec, "quadriga::bench::work"_label, entries + n),
                       ours = zeros<double>(exec, "quadriga::bench::factor"_label, entries),
                       theirs = zeros<double>(exec, "quadriga::bench::factor"_label, entries);
  return {"Cholesky, " + std::to_string(n) + "^2", "TeamLU",
          seconds_per_call(context, 10, [&] { factor_in_block(exec, n, matrix.data(), ours.data()); }),
          seconds_per_call(context, 10, [&] { factor_in_team(exec, n, matrix.data(), work.data(), theirs.data()); }),
          difference(exec, ours, theirs)};
}

}  // namespace quadriga::bench
