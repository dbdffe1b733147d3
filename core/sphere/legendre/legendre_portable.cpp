// The Legendre sums in Kokkos alone. A thread keeps a few ring pairs of one order in registers, for one or two fields.
#include "quadriga/core/sphere/detail/cells.hpp"
#include "quadriga/core/sphere/legendre/legendre.hpp"

namespace quadriga::sphere::detail {
namespace portable {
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

template <int Fields>
void sum_degrees(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                 OrderPhases const& phases, int field) {
  for_each_cell(
      "quadriga::sphere::sum_degrees"_label, exec, tables.slots, ceil_div(tables.pairs, thread_pairs),
      QUADRIGA_LAMBDA(Index slot, int column) {
        OrderTables const order = tables.order(slot);
        int const first = column * thread_pairs;
        Recurrences recurrences(tables, order, first);
        Parts sums[Fields][thread_pairs]{};
        for (int k = first_start(tables, order, first, thread_pairs); k < order.steps; ++k) {
          if (k % chunk_steps == 0) recurrences.admit(order, k);
          for (int f = 0; f < Fields; ++f) {
            Parts const parts = StepTerms(order, terms.of(order, field + f), k).folded(order, order.fold[k]);
            for (int r = 0; r < thread_pairs; ++r) {
              sums[f][r].even += recurrences.value(r) * parts.even;
              sums[f][r].odd += recurrences.value(r) * parts.odd;
            }
          }
          recurrences.advance(order.step[k]);
        }
        for (int f = 0; f < Fields; ++f) {
          for (int r = 0; r < thread_pairs; ++r) {
            if (first + r >= tables.pairs) continue;
            phases.column(tables, slot, field + f)
                .store(phases.rows[first + r], tables.pair[first + r].cos, sums[f][r]);
          }
        }
      });
}

/// A field's sums over a chunk, as [step][even real, even imaginary, odd real, odd imaginary].
constexpr int chunk_sums = 4 * chunk_steps;

/// Writes each field's sums over one thread's pairs.
template <int Fields>
KOKKOS_INLINE_FUNCTION void sum_chunk(Recurrences& recurrences, Parts const (&parts)[Fields][thread_pairs],
                                      Step const* steps, double* sums) {
  for (int k = 0; k < chunk_steps; ++k) {
    for (int f = 0; f < Fields; ++f) {
      Parts sum{};
      for (int r = 0; r < thread_pairs; ++r) {
        sum.even += recurrences.value(r) * parts[f][r].even;
        sum.odd += recurrences.value(r) * parts[f][r].odd;
      }
      double* const four = sums + f * chunk_sums + 4 * k;
      four[0] = sum.even.real();
      four[1] = sum.even.imag();
      four[2] = sum.odd.real();
      four[3] = sum.odd.imag();
    }
    recurrences.advance(steps[k]);
  }
}

/// Adds sum i of the chunk at step `first` to the terms that it belongs to.
KOKKOS_INLINE_FUNCTION void unfold(OrderTables const& order, int first, int i, double sum, Complex* terms) {
  int const k = first + i / 4, term = 2 * k + i % 4 / 2;
  bool const odd = term % 2 == 1;
  double* const part = reinterpret_cast<double*>(terms + term) + i % 2;
  if (term < order.terms) Kokkos::atomic_add(part, sum * (odd ? order.fold[k].odd : order.fold[k].even));
  if (!odd && term + 2 < order.terms) Kokkos::atomic_add(part + 4, sum * order.fold[k].next);
}

/// A team takes one slot on a block of pairs, and adds up its threads' sums in scratch memory after each chunk.
template <int Fields>
void sum_rings(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases, Terms<Complex> const& terms,
               int field) {
  constexpr int members = team_size(threads), block = members * thread_pairs, padded = Fields * chunk_sums + 1;
  int const blocks = static_cast<int>(ceil_div(tables.pairs, block));
  auto policy = teams(exec, tables.slots, threads);
  policy.set_scratch_size(0, Kokkos::PerTeam(Scratch<double>::shmem_size(members * padded)));
  Kokkos::parallel_for(
      "quadriga::sphere::sum_rings"_label, policy, QUADRIGA_LAMBDA(Team const& team) {
        Scratch<double> const sums(team.team_scratch(0), members * padded);
        Index const slot = team.league_rank();
        OrderTables const order = tables.order(slot);
        for (int b = 0; b < blocks; ++b) {
          int const first = b * block + team.team_rank() * thread_pairs;
          Recurrences recurrences(tables, order, first);
          Parts parts[Fields][thread_pairs]{};
          for (int f = 0; f < Fields; ++f) {
            for (int r = 0; r < thread_pairs; ++r) {
              if (recurrences.start(r) >= order.steps) continue;
              parts[f][r] = phases.column(tables, slot, field + f)
                                .load(phases.rows[first + r], tables.pair[first + r].cos, phases.weight(first + r));
            }
          }
          for (int k = first_start(tables, order, b * block, block); k < order.steps; k += chunk_steps) {
            recurrences.admit(order, k);
            sum_chunk(recurrences, parts, order.step + k, &sums(team.team_rank() * padded));
            team.team_barrier();
            for (int i = team.team_rank(); i < Fields * chunk_sums; i += members) {
              double sum = 0;
              for (int member = 0; member < members; ++member) sum += sums(member * padded + i);
              unfold(order, k, i % chunk_sums, sum, terms.of(order, field + i / chunk_sums));
            }
            team.team_barrier();
          }
        }
      });
}

void synthesize(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                OrderPhases const& phases) {
  for (int field = 0; field < terms.fields; field += 2) {
    (field + 1 < terms.fields ? sum_degrees<2> : sum_degrees<1>)(exec, tables, terms, phases, field);
  }
}

void accumulate(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases,
                Terms<Complex> const& terms) {
  for (int field = 0; field < terms.fields; field += 2) {
    (field + 1 < terms.fields ? sum_rings<2> : sum_rings<1>)(exec, tables, phases, terms, field);
  }
}

}  // namespace
}  // namespace portable

LegendreKernels portable_legendre() {
  return {runs_on_host ? 16 : portable::threads * portable::thread_pairs, portable::synthesize, portable::accumulate};
}

}  // namespace quadriga::sphere::detail
