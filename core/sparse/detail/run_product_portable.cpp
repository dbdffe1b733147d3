#include "quadriga/core/sparse/detail/run_product.hpp"

namespace quadriga::sparse::detail {

template <Scalar T>
void multiply_shared_runs(Exec const& exec, RunProduct<T> const& product) {
  int const runs_per_team = team_size(256 / product.lanes);
  Kokkos::parallel_for(
      "quadriga::sparse::multiply_long_rows"_label,
      Teams<>(exec, ceil_div(product.count, runs_per_team), runs_per_team, product.lanes),
      QUADRIGA_LAMBDA(Team const& team) {
        Index const i = Index{team.league_rank()} * runs_per_team + team.team_rank();
        if (i >= product.count) return;
        Run const own = product.run(i);
        Wide<T> sum = 0;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, product.lanes),
            [&](int lane, Wide<T>& all) { all += product.part(own, lane); }, sum);
        Kokkos::single(Kokkos::PerThread(team), [&] { product.store(own, sum); });
      });
}

#define QUADRIGA_INSTANTIATE(T) template void multiply_shared_runs(Exec const&, RunProduct<T> const&);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::sparse::detail
