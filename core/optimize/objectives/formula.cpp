#include "quadriga/core/optimize/formula.hpp"

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/optimize/formula/machine.hpp"
#include "quadriga/core/optimize/local/relaxer.hpp"
#include "quadriga/core/optimize/methods/team.hpp"

namespace quadriga::optimize {
namespace detail {
namespace {

/// The points that one thread scores side by side. A GPU takes twice as many from a batch that then still fills it.
constexpr int formula_width = runs_on_host ? 8 : 4;
constexpr Index least_large_batch = Index{1} << 18;

/// On a GPU, from so many variables on, a team shares the terms of the outermost sums. The choice cannot follow the
/// size of the batch, since it changes the order of the sums.
constexpr int fewest_shared_variables = 128;

struct InTeam {
  Team const& team;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int offset() const { return team.team_rank(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int stride() const { return team.team_size(); }
  template <class Scores>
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

  /// Lane k scores point first + k spacing, and those past lane `last` repeat its point. Stores from lane `kept` on.
  template <int Width, class Sharing>
  KOKKOS_FORCEINLINE_FUNCTION void score(Program const& program, Index first, Index spacing, int last, int kept,
                                         Sharing const& sharing) const {
    using Scores = Lanes<Width>;
    char const* const point = &bytes(first, 0);
    Index const step = spacing * bytes.point_stride;
    auto const variable = [&](int d) {
      char const* const row = point + d * bytes.coordinate_stride;
      auto const place = [&](int k) { return row + (k < last ? k : last) * step; };
      if (single) return Scores::of([&](int k) { return *reinterpret_cast<float const*>(place(k)); });
      return Scores::of([&](int k) { return *reinterpret_cast<double const*>(place(k)); });
    };
    Scores const scores = run_program<Scores>(
        program, variable, [](int) { return Scores::constant(0); }, sharing);
    for (int k = 0; k < Width; ++k) {
      if (k < kept || k > last || sharing.offset() != 0) continue;
      if (single) static_cast<float*>(values)[first + k * spacing] = float(scores.lane[k]);
      if (!single) static_cast<double*>(values)[first + k * spacing] = scores.lane[k];
    }
  }

  template <class Sharing>
  KOKKOS_FORCEINLINE_FUNCTION void score_neighbours(Program const& program, Index group, Sharing const& sharing) const {
    Index const first = group * formula_width;
    score<formula_width>(program, first, 1, int(lesser(bytes.count - first, Index{formula_width})) - 1, 0, sharing);
  }
};

/// For a GPU. Each lane has its own part of the batch, so that neighbouring threads read neighbouring points. A thread
/// past the end of the parts adds one of the points that are left over. The precision is fixed, which spares tests.
template <bool Single>
void score_large_batch(Exec const& exec, Program const& program, AnyBatch const& batch) {
  constexpr int width = 2 * formula_width, threads = 128;
  Index const part = batch.bytes.count / width, count = batch.bytes.count - (width - 1) * part;
  device::launch_blocks<device::Unshared, threads, 4>(
      exec, "quadriga::optimize::score_large_batch"_label, {ceil_div(count, threads), threads},
      QUADRIGA_LAMBDA(device::Block const& block, device::Unshared&) {
        AnyBatch const fixed{batch.bytes, batch.values, Single};
        Index const first = block.index * threads + block.thread;
        if (first < count) fixed.score<width>(program, first, part, width - 1, first < part ? 0 : width - 1, Alone{});
      });
}

void score_formula(Exec const& exec, Program const& program, AnyBatch const& batch) {
  Index const groups = ceil_div(batch.bytes.count, formula_width);
  if (runs_on_host || program.dimension < fewest_shared_variables) {
    if constexpr (!runs_on_host) {
      if (batch.bytes.count >= least_large_batch)
        return (batch.single ? score_large_batch<true> : score_large_batch<false>)(exec, program, batch);
    }
    return Kokkos::parallel_for(
        "quadriga::optimize::score_formula"_label, range(exec, groups),
        QUADRIGA_LAMBDA(Index group) { batch.score_neighbours(program, group, Alone{}); });
  }
  Kokkos::parallel_for(
      "quadriga::optimize::score_long_formula"_label, teams(exec, groups, program.dimension < 512 ? 32 : 128),
      QUADRIGA_LAMBDA(Team const& team) { batch.score_neighbours(program, team.league_rank(), InTeam{team}); });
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
