#include "quadriga/core/krylov/detail/dense_product.hpp"

#include "quadriga/core/runtime/kernel_lambda.hpp"

namespace quadriga::krylov::detail {

void dense_product(Exec const& exec, ConstVector<double> const& a, ConstVector<double> const& x,
                   Vector<double> const& y) {
  // A thread keeps several sums, which are a CPU's vector lanes and a GPU's loads in flight.
  constexpr int lanes = runs_on_host ? 16 : 4;
  constexpr int threads = team_size(128);
  Kokkos::parallel_for(
      "quadriga::krylov::dense_product"_label, teams(exec, length(y), threads), QUADRIGA_LAMBDA(Team const& team) {
        Index const columns = length(x);
        double const* const row = a.data() + team.league_rank() * columns;
        double sums[lanes] = {};
        Index j = team.team_rank();
        for (; j + Index{lanes - 1} * threads < columns; j += Index{lanes} * threads) {
          for (int lane = 0; lane < lanes; ++lane) sums[lane] += row[j + lane * threads] * x(j + lane * threads);
        }
        double sum = 0;
        for (; j < columns; j += threads) sum += row[j] * x(j);
        for (double const part : sums) sum += part;
        team.team_reduce(Kokkos::Sum<double>(sum));
        if (team.team_rank() == 0) y(team.league_rank()) = sum;
      });
}

}  // namespace quadriga::krylov::detail
