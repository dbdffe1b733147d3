#include "quadriga/core/optimize/formula.hpp"

#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/optimize/formula/machine.hpp"
#include "quadriga/core/optimize/local/relaxer.hpp"
#include "quadriga/core/optimize/methods/team.hpp"

namespace quadriga::optimize {
namespace detail {
namespace {

/// The points that one thread scores side by side.
constexpr int formula_width = runs_on_host ? 8 : 4;
using Scores = Lanes<formula_width>;

/// On a GPU, from so many variables on, a team shares the terms of the outermost sums. The choice cannot follow the
/// size of the batch, since it changes the order of the sums.
constexpr int fewest_shared_variables = 128;

struct InTeam {
  Team const& team;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int offset() const { return team.team_rank(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int stride() const { return team.team_size(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Scores total(Call call, Scores const& own) const {
    return Scores::of([&](int k) {
      return call == Call::add ? device::team_reduce<Kokkos::Sum>(team, own.lane[k])
                               : device::team_reduce<Kokkos::Prod>(team, own.lane[k]);
    });
  }
};

/// Points of either precision, so that the machine is compiled once for both.
struct AnyBatch {
  Points<char const> bytes;
  void* values;
  bool single;

  template <class Sharing>
  KOKKOS_FORCEINLINE_FUNCTION void score(Program const& program, Index first, Sharing const& sharing) const {
    // Past the end of the batch, a lane repeats the last point.
    int const last = static_cast<int>(bytes.count - first < formula_width ? bytes.count - first : formula_width) - 1;
    char const* const point = &bytes(first, 0);
    auto const variable = [&](int d) {
      char const* const row = point + d * bytes.coordinate_stride;
      auto const place = [&](int k) { return row + (k < last ? k : last) * bytes.point_stride; };
      if (single) return Scores::of([&](int k) { return *reinterpret_cast<float const*>(place(k)); });
      return Scores::of([&](int k) { return *reinterpret_cast<double const*>(place(k)); });
    };
    Scores const scores = run_program<Scores>(
        program, variable, [](int) { return Scores::constant(0); }, sharing);
    for (int k = 0; k < formula_width; ++k) {
      if (k > last || sharing.offset() != 0) continue;
      if (single) static_cast<float*>(values)[first + k] = float(scores.lane[k]);
      if (!single) static_cast<double*>(values)[first + k] = scores.lane[k];
    }
  }
};

void score_formula(Exec const& exec, Program const& program, AnyBatch const& batch) {
  Index const groups = ceil_div(batch.bytes.count, formula_width);
  if (runs_on_host || program.dimension < fewest_shared_variables) {
    return Kokkos::parallel_for(
        "quadriga::optimize::score_formula"_label, range(exec, groups),
        QUADRIGA_LAMBDA(Index group) { batch.score(program, group * formula_width, Alone{}); });
  }
  Kokkos::parallel_for(
      "quadriga::optimize::score_long_formula"_label, teams(exec, groups, program.dimension < 512 ? 32 : 128),
      QUADRIGA_LAMBDA(Team const& team) {
        batch.score(program, Index{team.league_rank()} * formula_width, InTeam{team});
      });
}

}  // namespace
}  // namespace detail

template <class T>
Formula<T>::Formula(Exec const& exec, Expression const& expression)
    : code_(to_device(exec, "quadriga::optimize::code"_label, expression.code())),
      inequalities_(expression.inequalities()),
      dimension_(static_cast<int>(expression.dimension())) {
  if (!expression.columns().empty()) throw InputError("an expression of columns needs a Fit");
}

template <class T>
void Formula<T>::score(Exec const& exec, Points<T> const& points, Vector<T> const& values) const {
  detail::require_dimension(points, dimension_);
  constexpr Index size = sizeof(T);
  Points<char const> const bytes{reinterpret_cast<char const*>(points.data), points.count, points.dimension,
                                 points.point_stride * size, points.coordinate_stride * size};
  detail::score_formula(exec, {code_.data(), int(code_.size()), dimension_}, {bytes, values.data(), size == 4});
}

template class Formula<float>;
template class Formula<double>;

}  // namespace quadriga::optimize
