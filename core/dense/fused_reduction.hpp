// A fused reduction is one pass over vectors that updates them (an axpy, say), sums over them (dot products and norms),
// and then takes the scalar step that follows from the sums. All three happen on the device, and on one rank in one
// launch. Sums are in double precision.
#pragma once

#include <algorithm>

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/hints.hpp"
#include "quadriga/core/device/reduce.hpp"

namespace quadriga::dense {

template <int Count>
struct Sums {
  double value[Count];
  KOKKOS_INLINE_FUNCTION double& operator[](int k) { return value[k]; }
  KOKKOS_INLINE_FUNCTION double operator[](int k) const { return value[k]; }

  /// Adds to the real or complex sum that starts at `k`.
  template <class W>
  KOKKOS_INLINE_FUNCTION void add(int k, W const& term) {
    if constexpr (is_complex<W>) {
      value[k] += term.real();
      value[k + 1] += term.imag();
    } else {
      value[k] += term;
    }
  }

  template <class W>
  [[nodiscard]] KOKKOS_INLINE_FUNCTION W get(int k) const {
    if constexpr (is_complex<W>) {
      return W(value[k], value[k + 1]);
    } else {
      return value[k];
    }
  }

  /// Makes these the sums over a team.
  KOKKOS_INLINE_FUNCTION void add_over(Team const& team) {
    for (int k = 0; k < Count; ++k) value[k] = device::team_reduce<Kokkos::Sum>(team, value[k]);
  }
};

/// One thread's sums of `body(i, sums)` over i = first, first + Step and so on below `end`. On a CPU, neighbouring
/// elements have sums of their own, so that they can run as a vector.
template <int Count, int Step, class Body>
KOKKOS_FORCEINLINE_FUNCTION Sums<Count> sum_run(Index first, Index end, Body const& body) {
  Sums<Count> sums{};
  if constexpr (runs_on_host) {
    constexpr int lanes = Count > 4 ? 4 : 32;
    double by_lane[Count][lanes] = {};
    for (; first + lanes <= end; first += lanes) {
      QUADRIGA_INDEPENDENT
      for (int lane = 0; lane < lanes; ++lane) {
        Sums<Count> own;
        for (int k = 0; k < Count; ++k) own[k] = by_lane[k][lane];
        body(first + lane, own);
        for (int k = 0; k < Count; ++k) by_lane[k][lane] = own[k];
      }
    }
    for (int k = 0; k < Count; ++k) {
      for (double const part : by_lane[k]) sums[k] += part;
    }
  }
  for (Index i = first; i < end; i += Step) body(i, sums);
  return sums;
}

/// Each team sums a range of the elements, and the team that finishes last adds up all teams' sums in a fixed order.
/// `Pass` has `enabled()`, `scalars()` and `operator()(scalars, i, sums)`; `conclude(sums)` runs on one thread.
template <int Count, class Pass, class Conclude>
struct FusedKernel {
  static constexpr int threads = team_size(256);

  Index elements;
  double* partial;
  unsigned* finished;
  Pass pass;
  Conclude conclude;

  KOKKOS_INLINE_FUNCTION void operator()(Team const& team) const {
    Sums<Count> sums{};
    if (pass.enabled()) {
      auto const scalars = pass.scalars();
      Index const run = round_up(ceil_div(elements, team.league_size()), threads), first = team.league_rank() * run;
      sums = sum_run<Count, threads>(first + team.team_rank(), first + run < elements ? first + run : elements,
                                     [&](Index i, Sums<Count>& own) { pass(scalars, i, own); });
    }
    sums.add_over(team);
    if (team.league_size() > 1 && !add_over_teams(team, sums)) return;
    if (team.team_rank() == 0) conclude(sums);
  }

  /// Returns whether this team was the last, and so has the sums of all.
  KOKKOS_INLINE_FUNCTION bool add_over_teams(Team const& team, Sums<Count>& sums) const {
    int last = 0;
    Kokkos::single(
        Kokkos::PerTeam(team),
        [&](int& is_last) {
          for (int k = 0; k < Count; ++k) partial[team.league_rank() * Count + k] = sums[k];
          Kokkos::memory_fence();
          is_last = device::atomic_add(finished, 1U) + 1 == unsigned(team.league_size());
        },
        last);
    if (last == 0) return false;
    Kokkos::memory_fence();
    sums = {};
    for (int other = team.team_rank(); other < team.league_size(); other += threads) {
      for (int k = 0; k < Count; ++k) sums[k] += static_cast<double const volatile*>(partial)[other * Count + k];
    }
    sums.add_over(team);
    if (team.team_rank() == 0) *finished = 0;
    return true;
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

/// Concludes at once on one rank. With more, it stores this rank's sums.
template <int Count, class Conclude>
struct ConcludeOrStore {
  double* totals;
  Conclude conclude;
  KOKKOS_INLINE_FUNCTION void operator()(Sums<Count> const& sums) const {
    totals == nullptr ? conclude(sums) : StoreSums<Count>{totals}(sums);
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

/// Runs fused reductions over vectors of which this rank has `elements` elements. Every call is collective, with one
/// reduction.
class FusedReduction {
 public:
  static constexpr int most_sums = 4;

  explicit FusedReduction(Context const& context)
      : context_(&context),
        most_teams_(context.exec().concurrency() / team_size(256)),
        partial_(allocate<double>("quadriga::dense::partial_sums"_label, most_teams_ * most_sums)),
        totals_(allocate<double>("quadriga::dense::sums"_label, most_sums)),
        seen_(allocate<double, PinnedMemory>("quadriga::dense::sums_seen"_label, most_sums)),
        in_flight_(allocate<double, PinnedMemory>("quadriga::dense::sums_in_flight"_label, most_sums)),
        finished_(zeros<unsigned>(context.exec(), "quadriga::dense::teams_finished"_label, 1)),
        exchange_(context) {}

  [[nodiscard]] Context const& context() const { return *context_; }
  [[nodiscard]] Exec const& exec() const { return context_->exec(); }

  /// Runs `pass`, and gives its sums over all ranks to `conclude` on the device. Asynchronous on one rank.
  template <int Count, class Pass, class Conclude>
  void run(std::string const& label, Index elements, Pass const& pass, Conclude const& conclude) {
    bool const alone = context_->ranks() == 1;
    launch<Count>(label, elements, pass, ConcludeOrStore<Count, Conclude>{alone ? nullptr : totals_.data(), conclude});
    if (alone) return;
    exchange_.all_reduce(slice(totals_, 0, Count), Reduce::sum);
    Kokkos::parallel_for("quadriga::dense::scalar_step"_label, range(exec(), 1),
                         ConcludeStored<Count, Conclude>{totals_.data(), conclude});
  }

  /// The same, with the kernels that `meanwhile()` launches overlapping the reduction. They may come before `conclude`.
  template <int Count, class Pass, class Conclude, class Work>
  void run(std::string const& label, Index elements, Pass const& pass, Conclude const& conclude,
           Work const& meanwhile) {
    if (context_->ranks() == 1) {
      run<Count>(label, elements, pass, conclude);
      return meanwhile();
    }
    launch<Count>(label, elements, pass, ConcludeOrStore<Count, Conclude>{in_flight_.data(), conclude});
    exec().fence();
    context_->comm().sum_while(std::span(in_flight_.data(), Count), std::cref(meanwhile));
    Kokkos::parallel_for("quadriga::dense::scalar_step"_label, range(exec(), 1),
                         ConcludeStored<Count, Conclude>{in_flight_.data(), conclude});
  }

  /// Runs `body(i, sums)` on each element, and waits for its sums over all ranks.
  template <int Count, class Body>
  Sums<Count> sum(std::string const& label, Index elements, Body const& body) {
    launch<Count>(label, elements, PlainPass<Body>{body}, StoreSums<Count>{seen_.data()});
    exec().fence();
    Sums<Count> sums{};
    std::copy_n(seen_.data(), Count, sums.value);
    context_->comm().all_reduce(std::span<double>(sums.value), Reduce::sum);
    return sums;
  }

 private:
  template <int Count, class Pass, class Conclude>
  void launch(std::string const& label, Index elements, Pass const& pass, Conclude const& conclude) {
    static_assert(Count <= most_sums);
    using Kernel = FusedKernel<Count, Pass, Conclude>;
    Index const count = std::clamp<Index>(ceil_div(elements, runs_on_host ? 4096 : 512), 1, most_teams_);
    Kokkos::parallel_for(label, teams<Kokkos::LaunchBounds<256>>(exec(), count, Kernel::threads),
                         Kernel{elements, partial_.data(), finished_.data(), pass, conclude});
  }

  Context const* context_;
  Index most_teams_;
  Vector<double> partial_, totals_;
  PinnedVector<double> seen_, in_flight_;
  Vector<unsigned> finished_;
  Exchange exchange_;
};

}  // namespace quadriga::dense
