// The Legendre sums on warps of any width. A warp takes one slot on a range of ring pairs, and each lane keeps several
// pairs in registers, so that nearly every instruction is a fused multiply-add. No warp waits for another.
#include "quadriga/core/sphere/legendre/warp_recurrences.hpp"

namespace quadriga::sphere::detail {
namespace warps {
namespace {

/// Each lane folds the terms of one step, and shared memory hands them to all lanes. A block's warps take neighbouring
/// slots. The next steps are loaded while these are summed.
template <int Fields, int Pairs, int Warps>
struct SumDegrees {
  static constexpr int threads = device::block_threads(Warps * warp_size), warps = threads / warp_size;
  static constexpr int stage_steps = greater(warp_size, chunk_steps), lane_steps = stage_steps / warp_size;

  struct alignas(16) Staged {
    Step step;
    double parts[Fields][4];
  };
  using Shared = Staged[warps][stage_steps];
  using Loaded = LoadedStep<Fields>;

  RecurrenceTables tables;
  Terms<Complex const> terms;
  OrderPhases phases;
  BlockGrid grid;  ///< Of each range of pairs in turn, the groups of fields.
  int field_groups;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(device::Block const& block, Shared& shared) const {
    int const slot = grid.row(block) * warps + block.thread / warp_size;
    if (slot >= tables.slots) return;
    int const column = grid.column(block), field = Fields == 1 ? 0 : column % field_groups * Fields;
    int const first = (Fields == 1 ? column : column / field_groups) * Pairs * warp_size;
    bool const polar = tables.pair[first].is_polar();
    Recurrences<Pairs> mine(Warp(block), tables, first, polar);
    double sums[Fields][Pairs][4]{};
    add_steps(mine, tables.order(slot), field, polar, shared[block.thread / warp_size], sums);
    store(mine, slot, field, sums);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(OrderTables const& order, int field, int k,
                                        Loaded (&loaded)[lane_steps]) const {
    for (int i = 0; i < lane_steps; ++i) {
      loaded[i].step = order.step[lesser(k + i, order.steps)];
      loaded[i].fold = order.fold[lesser(k + i, order.steps)];
      for (int f = 0; f < Fields; ++f) {
        loaded[i].terms[f] =
            StepTerms(order, terms.of(order, f == 0 ? field : lesser(field + f, terms.fields - 1)), k + i);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Staged folded(OrderTables const& order, Loaded const& loaded, bool polar) {
    Staged staged{loaded.step.in_form(polar), {}};
    for (int f = 0; f < Fields; ++f) {
      Parts const parts = loaded.terms[f].folded(order, loaded.fold);
      staged.parts[f][0] = parts.even.real();
      staged.parts[f][1] = parts.even.imag();
      staged.parts[f][2] = parts.odd.real();
      staged.parts[f][3] = parts.odd.imag();
    }
    return staged;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_steps(Recurrences<Pairs>& mine, OrderTables const& order, int field, bool polar,
                                             Staged* staged, double (&sums)[Fields][Pairs][4]) const {
    int k = mine.admit(order, -1);
    if (k >= order.steps) return;
    int const own = mine.warp.lane() * lane_steps;
    Loaded loaded[lane_steps];
    load(order, field, k + own, loaded);
    for (int next_start = mine.admit(order, k); k < order.steps;) {
      for (int i = 0; i < lane_steps; ++i) staged[own + i] = folded(order, loaded[i], polar);
      mine.warp.sync();
      load(order, field, k + stage_steps + own, loaded);
      for (int chunk = 0; chunk < stage_steps && k < order.steps; chunk += chunk_steps, k += chunk_steps) {
        if (k == next_start) next_start = mine.admit(order, k);
        QUADRIGA_UNROLL
        for (int s = 0; s < chunk_steps; ++s) {
          Staged const now = staged[chunk + s];
          QUADRIGA_UNROLL
          for (int r = 0; r < Pairs; ++r) {
            QUADRIGA_UNROLL
            for (int i = 0; i < 4 * Fields; ++i)
              sums[i / 4][r][i % 4] += mine.state[r].current * now.parts[i / 4][i % 4];
            mine.advance(r, now.step);
          }
        }
      }
      mine.warp.sync();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Recurrences<Pairs> const& mine, int slot, int field,
                                         double const (&sums)[Fields][Pairs][4]) const {
    PairRows rows[Pairs];
    double cos[Pairs];
    QUADRIGA_UNROLL
    for (int r = 0; r < Pairs; ++r) {
      rows[r] = phases.rows[mine.pair(r)];
      cos[r] = tables.pair[mine.pair(r)].cos;
    }
    QUADRIGA_UNROLL
    for (int f = 0; f < Fields; ++f) {
      if (f > 0 && field + f >= terms.fields) break;
      Column const column = phases.column(tables, slot, field + f);
      QUADRIGA_UNROLL
      for (int r = 0; r < Pairs; ++r) {
        double const(&sum)[4] = sums[f][r];
        if (mine.exists(r)) column.store(rows[r], cos[r], {{sum[0], sum[1]}, {sum[2], sum[3]}});
      }
    }
  }
};

/// The adjoint, for one field. Summing over lanes would cost five shuffles for each of a chunk's 32 sums. Instead the
/// lanes write their sums to a table in shared memory, and lane 4 s + c adds up the row of part c of step s.
template <int Pairs>
struct SumRings {
  struct alignas(16) Two {
    double first, second;
  };
  union Row {  // The padding puts the rows on different banks.
    double lanes[warp_size + 2];
    Two twos[warp_size / 2 + 1];
  };
  struct Shared {
    Step staged[chunk_steps];
    Row table[chunk_sums];
  };
  using Weighted = double[Pairs][4];

  RecurrenceTables tables;
  OrderPhases phases;
  Terms<Complex> terms;
  int field;
  BlockGrid grid;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(device::Block const& block, Shared& shared) const {
    int const slot = grid.row(block), first = grid.column(block) * Pairs * warp_size;
    OrderTables const order = tables.order(slot);
    bool const polar = tables.pair[first].is_polar();
    Warp const warp(block);
    Recurrences<Pairs> mine(warp, tables, first, polar);
    int k = mine.admit(order, -1);
    if (k == order.steps) return;
    Weighted parts;
    int const all_active = load(mine, order, phases.column(tables, slot, field), parts);
    Complex* const to = terms.of(order, field);
    if constexpr (device::serial_blocks) {
      for (; k < order.steps; ++k) {
        if (k % chunk_steps == 0) mine.admit(order, k);
        add_step_alone(mine, parts, order, k, polar, to);
      }
    } else {
      double carried = 0;
      Step ahead = order.step[k + warp.lane() % chunk_steps];
      while (k < order.steps) {
        for (int const stop = mine.admit(order, k); k < stop; k += chunk_steps) {
          if (warp.lane() < chunk_steps) shared.staged[warp.lane()] = ahead.in_form(polar);
          warp.sync();
          ahead = order.step[k + chunk_steps + warp.lane() % chunk_steps];
          Unfolding const unfolding(warp, order, k);
          k < all_active ? take_steps<Pairs / 2>(mine, parts, shared) : take_steps<Pairs>(mine, parts, shared);
          warp.sync();
          double sum = sum_row(warp, shared);
          for (int mask = chunk_sums; mask < warp_size; mask *= 2) sum += warp.shuffle_xor(mask, sum);
          unfolding.add(warp, order, k, sum, to, carried);
        }
      }
    }
  }

  /// Returns the first step of the half of the pairs that is nearer to the pole, which mostly starts later.
  KOKKOS_FORCEINLINE_FUNCTION int load(Recurrences<Pairs> const& mine, OrderTables const& order, Column const& column,
                                       Weighted& places) const {
    int all_active = order.steps;
    QUADRIGA_UNROLL
    for (int r = 0; r < Pairs; ++r) {
      int const pair = mine.pair(r), start = mine.exists(r) ? order.start(pair) : order.steps;
      Parts const loaded = column.load(phases.rows[pair], tables.pair[pair].cos, phases.weight(pair));
      Parts const parts = start < order.steps ? loaded : Parts{};
      places[r][0] = parts.even.real();
      places[r][1] = parts.even.imag();
      places[r][2] = parts.odd.real();
      places[r][3] = parts.odd.imag();
      if (2 * r >= Pairs) all_active = lesser(all_active, start);
    }
    return mine.warp.min(all_active);
  }

  /// Takes one step on a lane's first `Active` pairs.
  template <int Active>
  KOKKOS_FORCEINLINE_FUNCTION static void take_step(Recurrences<Pairs>& mine, Weighted const& parts, Step step,
                                                    double (&sums)[4]) {
    QUADRIGA_UNROLL
    for (int r = 0; r < Active; ++r) {
      QUADRIGA_UNROLL
      for (int place = 0; place < 4; ++place) sums[place] += mine.state[r].current * parts[r][place];
      mine.advance(r, step);
    }
  }

  /// Takes those of a chunk, and fills this lane's column of the table.
  template <int Active>
  KOKKOS_FORCEINLINE_FUNCTION static void take_steps(Recurrences<Pairs>& mine, Weighted const& parts, Shared& shared) {
    QUADRIGA_UNROLL
    for (int s = 0; s < chunk_steps; ++s) {
      double sums[4]{};
      take_step<Active>(mine, parts, shared.staged[s], sums);
      QUADRIGA_UNROLL
      for (int c = 0; c < 4; ++c) shared.table[4 * s + c].lanes[mine.warp.lane()] = sums[c];
    }
  }

  /// Over 32 lanes. In a wider warp, several lanes share a row.
  KOKKOS_FORCEINLINE_FUNCTION static double sum_row(Warp const& warp, Shared const& shared) {
    Two const* const twos = shared.table[warp.lane() % chunk_sums].twos + warp.lane() / chunk_sums * (chunk_sums / 2);
    Two sums[2]{twos[0], twos[1]};
    QUADRIGA_UNROLL
    for (int i = 2; i < chunk_sums / 2; ++i) {
      Two const next = twos[i];
      sums[i % 2] = {sums[i % 2].first + next.first, sums[i % 2].second + next.second};
    }
    return (sums[0].first + sums[0].second) + (sums[1].first + sums[1].second);
  }

  /// A warp of one lane has all four sums of a step.
  KOKKOS_FORCEINLINE_FUNCTION static void add_step_alone(Recurrences<Pairs>& mine, Weighted const& parts,
                                                         OrderTables const& order, int k, bool polar, Complex* to) {
    double sums[4]{};
    take_step<Pairs>(mine, parts, order.step[k].in_form(polar), sums);
    double const factors[3]{order.fold[k].even, order.fold[k].odd, order.fold[k].next};
    for (int i = 0; i < 6 && 2 * k + i / 2 < order.terms; ++i) {
      device::atomic_add(reinterpret_cast<double*>(to) + (4 * k + i), sums[i % 4] * factors[i / 2]);
    }
  }
};

template <int Fields, int Pairs, int Warps, int Blocks>
void sum_degrees(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                 OrderPhases const& phases) {
  using Kernel = SumDegrees<Fields, Pairs, Warps>;
  Index const groups = ceil_div(terms.fields, Fields),
              columns = ceil_div(tables.pairs, Index{Pairs} * warp_size) * groups;
  device::launch_blocks<typename Kernel::Shared, Kernel::threads, Blocks>(
      exec, "quadriga::sphere::sum_degrees"_label, {columns * ceil_div(tables.slots, Kernel::warps), Kernel::threads},
      Kernel{tables, terms, phases, {static_cast<unsigned>(columns)}, static_cast<int>(groups)});
}

template <int Pairs, int Blocks>
void sum_rings(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases,
               Terms<Complex> const& terms) {
  Index const columns = ceil_div(tables.pairs, Index{Pairs} * warp_size);
  for (int field = 0; field < terms.fields; ++field) {
    device::launch_blocks<typename SumRings<Pairs>::Shared, warp_size, Blocks>(
        exec, "quadriga::sphere::sum_rings"_label, {columns * tables.slots, warp_size},
        SumRings<Pairs>{tables, phases, terms, field, {static_cast<unsigned>(columns)}});
  }
}

// The shapes are the fastest of those measured on an H100 from lmax 1023 to 4095. Summing over rings takes more pairs
// for each lane, to spread the cost of the table, once there are enough to keep the device busy.

void synthesize(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                OrderPhases const& phases) {
  if (terms.fields > 1) return sum_degrees<2, 4, 4, 3>(exec, tables, terms, phases);
  (tables.pairs <= 2 * warp_size ? sum_degrees<1, 2, 2, 8> : sum_degrees<1, 4, 4, 3>)(exec, tables, terms, phases);
}

void accumulate(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases,
                Terms<Complex> const& terms) {
  if (tables.pairs <= 2 * warp_size) return sum_rings<2, 16>(exec, tables, phases, terms);
  (tables.pairs < 32 * warp_size ? sum_rings<4, 12> : sum_rings<8, 8>)(exec, tables, phases, terms);
}

}  // namespace
}  // namespace warps

LegendreKernels portable_legendre() {
  return {greater(16, 4 * device::warp_size), warps::synthesize, warps::accumulate};
}

}  // namespace quadriga::sphere::detail
