// The Legendre stage in Kokkos alone. A thread carries a few ring pairs of one order in registers.
#include "quadriga/core/sphere/detail/cells.hpp"
#include "quadriga/core/sphere/detail/legendre.hpp"

namespace quadriga::sphere::detail {
namespace {

constexpr int thread_pairs = 4;
constexpr int threads = 64;

/// The recurrences of a thread's pairs. Each is zero until its start.
class Recurrences {
 public:
  KOKKOS_INLINE_FUNCTION Recurrences(RecurrenceTables const& tables, OrderTables const& order, int first)
      : first_(first), polar_(first < tables.pairs && tables.pair[first].is_polar()) {
    for (int r = 0; r < thread_pairs; ++r) {
      bool const exists = first + r < tables.pairs;
      argument_[r] = exists ? tables.pair[first + r].argument(polar_) : 0;
      start_[r] = exists ? order.start(first + r) : order.steps;
    }
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION int start(int r) const { return start_[r]; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double value(int r) const { return state_[r].current; }

  /// Starts those that start at step k.
  KOKKOS_INLINE_FUNCTION void admit(OrderTables const& order, int k) {
    for (int r = 0; r < thread_pairs; ++r) {
      if (start_[r] == k) state_[r] = order.state[first_ + r];
    }
  }

  KOKKOS_INLINE_FUNCTION void advance(Step const& given) {
    Step const step = given.in_form(polar_);
    for (int r = 0; r < thread_pairs; ++r) {
      state_[r] = {state_[r].current, (step.a * argument_[r] + step.b) * state_[r].current + state_[r].previous};
    }
  }

 private:
  int first_;
  bool polar_;
  int start_[thread_pairs];
  double argument_[thread_pairs];
  State state_[thread_pairs]{};
};

/// The first step at which any of the pairs [first, first + count) starts.
KOKKOS_INLINE_FUNCTION int first_start(RecurrenceTables const& tables, OrderTables const& order, int first, int count) {
  int start = order.steps;
  for (int pair = first; pair < first + count && pair < tables.pairs; ++pair) {
    if (order.start(pair) < start) start = order.start(pair);
  }
  return start;
}

void synthesize(Exec const& exec, RecurrenceTables const& tables, Complex const* alm, OrderPhases const& phases) {
  for_each_cell(
      "quadriga::sphere::sum_degrees"_label, exec, tables.share.orders(), ceil_div(tables.pairs, thread_pairs),
      QUADRIGA_LAMBDA(Index slot, int column) {
        OrderTables const order = tables.order(slot);
        int const first = column * thread_pairs;
        Recurrences recurrences(tables, order, first);
        Parts sums[thread_pairs]{};
        for (int k = first_start(tables, order, first, thread_pairs); k < order.steps; ++k) {
          if (k % chunk_steps == 0) recurrences.admit(order, k);
          Parts const parts = fold_coefficients(order, alm + tables.share.first(slot), k);
          for (int r = 0; r < thread_pairs; ++r) {
            sums[r].even += recurrences.value(r) * parts.even;
            sums[r].odd += recurrences.value(r) * parts.odd;
          }
          recurrences.advance(order.step[k]);
        }
        for (int r = 0; r < thread_pairs; ++r) {
          if (first + r < tables.pairs) phases.store(slot, phases.rows[first + r], tables.pair[first + r].cos, sums[r]);
        }
      });
}

/// A chunk's sums, as [step][even real, even imaginary, odd real, odd imaginary].
constexpr int chunk_sums = 4 * chunk_steps;

/// Writes the chunk's sums over one thread's pairs.
KOKKOS_INLINE_FUNCTION void sum_chunk(Recurrences& recurrences, Parts const* parts, Step const* steps, double* sums) {
  for (int k = 0; k < chunk_steps; ++k, sums += 4) {
    Parts sum{};
    for (int r = 0; r < thread_pairs; ++r) {
      sum.even += recurrences.value(r) * parts[r].even;
      sum.odd += recurrences.value(r) * parts[r].odd;
    }
    recurrences.advance(steps[k]);
    sums[0] = sum.even.real();
    sums[1] = sum.even.imag();
    sums[2] = sum.odd.real();
    sums[3] = sum.odd.imag();
  }
}

/// Adds sum i of the chunk at step `first` to the coefficients that it belongs to.
KOKKOS_INLINE_FUNCTION void unfold(OrderTables const& order, int first, int i, double sum, Complex* alm) {
  int const k = first + i / 4, degree = 2 * k + i % 4 / 2;
  bool const odd = degree % 2 == 1;
  double* const part = reinterpret_cast<double*>(alm + degree) + i % 2;
  if (degree < order.degrees) Kokkos::atomic_add(part, sum * (odd ? order.fold[k].odd : order.fold[k].even));
  if (!odd && degree + 2 < order.degrees) Kokkos::atomic_add(part + 4, sum * order.fold[k].next);
}

/// A team takes one order on a block of pairs, and adds up its threads' sums in scratch memory after each chunk.
void accumulate(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases, double const* weights,
                Complex* alm) {
  constexpr int members = team_size(threads), block = members * thread_pairs, padded = chunk_sums + 1;
  int const blocks = static_cast<int>(ceil_div(tables.pairs, block));
  auto policy = teams(exec, tables.share.orders(), threads);
  policy.set_scratch_size(0, Kokkos::PerTeam(Scratch<double>::shmem_size(members * padded)));
  Kokkos::parallel_for(
      "quadriga::sphere::sum_rings"_label, policy, QUADRIGA_LAMBDA(Team const& team) {
        Scratch<double> const sums(team.team_scratch(0), members * padded);
        Index const slot = team.league_rank();
        OrderTables const order = tables.order(slot);
        for (int b = 0; b < blocks; ++b) {
          int const first = b * block + team.team_rank() * thread_pairs;
          Recurrences recurrences(tables, order, first);
          Parts parts[thread_pairs]{};
          for (int r = 0; r < thread_pairs; ++r) {
            if (recurrences.start(r) >= order.steps) continue;
            parts[r] = phases.load(slot, first + r, tables.pair[first + r].cos, weights);
          }
          for (int k = first_start(tables, order, b * block, block); k < order.steps; k += chunk_steps) {
            recurrences.admit(order, k);
            sum_chunk(recurrences, parts, order.step + k, &sums(team.team_rank() * padded));
            team.team_barrier();
            for (int i = team.team_rank(); i < chunk_sums; i += members) {
              double sum = 0;
              for (int member = 0; member < members; ++member) sum += sums(member * padded + i);
              unfold(order, k, i, sum, alm + tables.share.first(slot));
            }
            team.team_barrier();
          }
        }
      });
}

}  // namespace

LegendreKernels portable_legendre() { return {runs_on_host ? 16 : threads * thread_pairs, synthesize, accumulate}; }

}  // namespace quadriga::sphere::detail
