// A sweep is one pass over the vectors of a method, fused with the sums that it yields and with the scalar step that
// follows from them. All three happen on the device, and on one rank in one launch.
#pragma once

#include <algorithm>

#include "quadriga/core/runtime/exchange.hpp"

namespace quadriga::krylov::detail {

template <int Count>
struct Sums {
  double value[Count];
  KOKKOS_INLINE_FUNCTION double& operator[](int k) { return value[k]; }
  KOKKOS_INLINE_FUNCTION double operator[](int k) const { return value[k]; }
};

/// Each team sums a run of the items, and the team that finishes last adds up all teams' sums in a fixed order.
/// `Pass` has `enabled()`, `scalars()` and `operator()(scalars, i, sums)`; `conclude(sums)` runs on one thread.
template <int Count, class Pass, class Conclude>
struct SweepKernel {
  static constexpr int threads = team_size(256);

  Index items;
  double* partial;
  unsigned* finished;
  Pass pass;
  Conclude conclude;

  KOKKOS_INLINE_FUNCTION static void add_over(Team const& team, Sums<Count>& sums) {
    for (int k = 0; k < Count; ++k) {
      team.team_reduce(Kokkos::Sum<double>(sums[k]));
      team.team_barrier();  // In Kokkos 3.4, the next reduction could overwrite this one's result before all have it.
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(Team const& team) const {
    Sums<Count> sums{};
    if (pass.enabled()) {
      auto const scalars = pass.scalars();
      Index const run = round_up(ceil_div(items, team.league_size()), threads), first = team.league_rank() * run;
      Index const end = first + run < items ? first + run : items;
      for (Index i = first + team.team_rank(); i < end; i += threads) pass(scalars, i, sums);
    }
    add_over(team, sums);
    int last = 0;
    Kokkos::single(
        Kokkos::PerTeam(team),
        [&](int& is_last) {
          for (int k = 0; k < Count; ++k) partial[team.league_rank() * Count + k] = sums[k];
          Kokkos::memory_fence();
          is_last = Kokkos::atomic_fetch_add(finished, 1U) + 1 == unsigned(team.league_size());
        },
        last);
    if (last == 0) return;
    Kokkos::memory_fence();
    sums = {};
    for (int other = team.team_rank(); other < team.league_size(); other += threads) {
      for (int k = 0; k < Count; ++k) sums[k] += static_cast<double const volatile*>(partial)[other * Count + k];
    }
    add_over(team, sums);
    if (team.team_rank() != 0) return;
    *finished = 0;
    conclude(sums);
  }
};

template <int Count>
struct StoreSums {
  double* totals;
  KOKKOS_INLINE_FUNCTION void operator()(Sums<Count> const& sums) const {
    for (int k = 0; k < Count; ++k) totals[k] = sums[k];
  }
};

template <int Count, class Conclude>
struct ConcludeStored {
  double const* totals;
  Conclude conclude;
  KOKKOS_INLINE_FUNCTION void operator()(Index) const {
    Sums<Count> sums;
    for (int k = 0; k < Count; ++k) sums[k] = totals[k];
    conclude(sums);
  }
};

/// A pass that always runs and has no scalars on the device: `body(i, sums)`.
template <class Body>
struct PlainPass {
  Body body;
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool enabled() const { return true; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int scalars() const { return 0; }
  template <class S>
  KOKKOS_INLINE_FUNCTION void operator()(int, Index i, S& sums) const {
    body(i, sums);
  }
};

/// Runs sweeps over vectors of which this rank has `items` items. Every call is collective.
class Sweeper {
 public:
  static constexpr int most_sums = 4;

  Sweeper(Context const& context, Index items)
      : context_(&context),
        items_(items),
        teams_(std::clamp<Index>(ceil_div(items, runs_on_host ? 4096 : 512), 1,
                                 context.exec().concurrency() / team_size(256))),
        partial_(allocate<double>("quadriga::krylov::partial_sums"_label, teams_ * most_sums)),
        totals_(allocate<double>("quadriga::krylov::sums"_label, most_sums)),
        finished_(zeros<unsigned>(context.exec(), "quadriga::krylov::teams_finished"_label, 1)),
        exchange_(context) {}

  [[nodiscard]] Context const& context() const { return *context_; }
  [[nodiscard]] Index items() const { return items_; }

  /// Runs `pass`, and gives its sums over all ranks to `conclude` on the device. Asynchronous on one rank.
  template <int Count, class Pass, class Conclude>
  void run(std::string const& label, Pass const& pass, Conclude const& conclude) {
    if (context_->ranks() == 1) return launch<Count>(label, pass, conclude);
    launch<Count>(label, pass, StoreSums<Count>{totals_.data()});
    exchange_.all_reduce(slice(totals_, 0, Count), Reduce::sum);
    Kokkos::parallel_for("quadriga::krylov::scalar_step"_label, range(context_->exec(), 1),
                         ConcludeStored<Count, Conclude>{totals_.data(), conclude});
  }

  /// Runs `body(i, sums)` on each item, and waits for its sums over all ranks.
  template <int Count, class Body>
  Sums<Count> sum(std::string const& label, Body const& body) {
    launch<Count>(label, PlainPass<Body>{body}, StoreSums<Count>{totals_.data()});
    Sums<Count> sums{};
    std::span<double> const values(sums.value);
    copy(context_->exec(), values, slice(totals_, 0, Count));
    context_->exec().fence();
    context_->comm().all_reduce(values, Reduce::sum);
    return sums;
  }

 private:
  template <int Count, class Pass, class Conclude>
  void launch(std::string const& label, Pass const& pass, Conclude const& conclude) {
    static_assert(Count <= most_sums);
    using Kernel = SweepKernel<Count, Pass, Conclude>;
    Kokkos::parallel_for(label, teams<Kokkos::LaunchBounds<256>>(context_->exec(), teams_, Kernel::threads),
                         Kernel{items_, partial_.data(), finished_.data(), pass, conclude});
  }

  Context const* context_;
  Index items_, teams_;
  Vector<double> partial_, totals_;
  Vector<unsigned> finished_;
  Exchange exchange_;
};

}  // namespace quadriga::krylov::detail
