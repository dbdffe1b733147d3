// The Legendre sums of one field or two on CUDA's FP64 tensor cores. A warp takes one slot on a range of ring pairs.
//
// A field has only four columns, which are half of a tile, and turning every value of the recurrences into tiles would
// be bound by shared memory. But of four steps, the outer two values follow from the inner two:
//   p_0 = p_2 - (a_1 u + b_1) p_1      p_3 = p_1 + (a_2 u + b_2) p_2
// So only p_1 and p_2 enter the products, and a field has eight columns: each part of its sums, without and with the
// factor u. Column 2 c + 1 is part c with the factor.
#include "quadriga/core/sphere/legendre/tiles_cuda.hpp"

namespace quadriga::sphere::detail::warps {
namespace few {
namespace {

constexpr int stage_steps = warp_size, stage_values = stage_steps / 2;

/// Takes a chunk's steps on all of a lane's pairs, and calls keep(half, r, p_1, p_2) for each half of it and each pair.
template <int Pairs, class Keep>
__device__ __forceinline__ void take_steps(Recurrences<Pairs>& mine, Step const* staged, Keep const& keep) {
  Step steps[chunk_steps];  // Loaded at once, since a load cannot pass a store to shared memory.
#pragma unroll
  for (int s = 0; s < chunk_steps; ++s) steps[s] = staged[s];
#pragma unroll
  for (int s = 0; s < chunk_steps; ++s) {
#pragma unroll
    for (int r = 0; r < Pairs; ++r) {
      mine.advance(r, steps[s]);
      if (s % 4 == 1) keep(s / 4, r, mine.state[r].previous, mine.state[r].current);
    }
  }
}

/// sums (pairs x columns) += values (pairs x steps) folded terms (steps x columns). Rows q and q + 8 of a tile are the
/// pairs 2q and 2q + 1, so that one load brings both. A block's warps take neighbouring slots.
template <int Fields, int Pairs, int Warps>
struct MultiplyDegrees {
  static constexpr int term_row = 8 * Fields + 4;  // The padding spreads a tile over all banks.

  struct OfWarp {
    alignas(16) double values[4][value_row<Pairs>];  // And at last the four parts of the sums.
    alignas(16) double folded[stage_values][term_row];
    Step steps[stage_steps];
  };
  using Shared = OfWarp[Warps];
  using Sums = double[Fields][2 * Pairs][4];
  using Loaded = LoadedStep<Fields>;

  RecurrenceTables tables;
  Terms<Complex const> terms;
  OrderPhases phases;
  BlockGrid grid;

  __device__ __forceinline__ void operator()(device::Block const& block, Shared& all) const {
    int const slot = grid.row(block) * Warps + own_warp(), first = grid.column(block) * Pairs * warp_size;
    if (slot >= tables.slots) return;
    bool const polar = tables.pair[first].is_polar();
    Recurrences<Pairs> mine(Warp(block), tables, first, polar);
    Sums sums{};
    add_steps(mine, tables.order(slot), polar, all[own_warp()], sums);
    store(mine, slot, all[own_warp()], sums);
  }

  __device__ __forceinline__ Loaded load(OrderTables const& order, int first_step) const {
    int const k = min(first_step + own_lane(), order.steps);
    Loaded loaded{order.step[k], order.fold[k], {}};
#pragma unroll
    for (int f = 0; f < Fields; ++f) loaded.terms[f] = StepTerms(order, terms.of(order, f), k);
    return loaded;
  }

  /// The lanes of the inner steps take over the terms of the outer ones. In a row, a field has the even sum without
  /// and with the factor, and then the odd one.
  __device__ __forceinline__ static void stage(Warp const& lanes, OrderTables const& order, Loaded const& loaded,
                                               bool polar, OfWarp& shared) {
    Step const step = loaded.step.in_form(polar);
    shared.steps[own_lane()] = step;
    double const a = in_quad() < 2 ? -step.a : step.a, b = in_quad() < 2 ? -step.b : step.b;
    auto* const row = reinterpret_cast<Complex*>(shared.folded[own_lane() / 2]);
#pragma unroll
    for (int f = 0; f < Fields; ++f) {
      Parts const own = loaded.terms[f].folded(order, loaded.fold);
      Parts const near = lanes.shuffle_xor(1, own), far = lanes.shuffle_xor(2, own);
      if (in_quad() == 0 || in_quad() == 3) continue;
      row[4 * f] = own.even + far.even + b * near.even;
      row[4 * f + 1] = a * near.even;
      row[4 * f + 2] = own.odd + far.odd + b * near.odd;
      row[4 * f + 3] = a * near.odd;
    }
  }

  __device__ __forceinline__ void add_steps(Recurrences<Pairs>& mine, OrderTables const& order, bool polar,
                                            OfWarp& shared, Sums& sums) const {
    int k = mine.admit(order, -1);
    if (k >= order.steps) return;
    int const column = quad() / 4 * 4 + quad() % 2 * 2 + quad() / 2 % 2;
    Loaded loaded = load(order, k);
    for (int next_start = mine.admit(order, k); k < order.steps;) {
      stage(mine.warp, order, loaded, polar, shared);
      __syncwarp();
      loaded = load(order, k + stage_steps);
      for (int chunk = 0; chunk < stage_steps && k < order.steps; chunk += chunk_steps, k += chunk_steps) {
        if (k == next_start) next_start = mine.admit(order, k);
        take_steps(mine, shared.steps + chunk, [&](int half, int r, double early, double late) {
          shared.values[2 * half][r * warp_size + own_lane()] = early;
          shared.values[2 * half + 1][r * warp_size + own_lane()] = late;
        });
        double b[Fields];
#pragma unroll
        for (int f = 0; f < Fields; ++f) b[f] = shared.folded[chunk / 2 + in_quad()][8 * f + column];
        __syncwarp();
#pragma unroll
        for (int tile = 0; tile < 2 * Pairs; ++tile) {
          double2 const a = reinterpret_cast<double2 const*>(shared.values[in_quad()])[8 * tile + quad()];
#pragma unroll
          for (int f = 0; f < Fields; ++f) multiply_add(a.x, a.y, b[f], sums[f][tile]);
        }
        __syncwarp();
      }
    }
  }

  __device__ __forceinline__ void store(Recurrences<Pairs> const& mine, int slot, OfWarp& shared,
                                        Sums const& sums) const {
    PairRows rows[Pairs];
    double cos[Pairs];
#pragma unroll
    for (int r = 0; r < Pairs; ++r) {
      rows[r] = phases.rows[mine.pair(r)];
      cos[r] = tables.pair[mine.pair(r)].cos;
    }
#pragma unroll
    for (int f = 0; f < Fields; ++f) {
#pragma unroll
      for (int tile = 0; tile < 2 * Pairs; ++tile) {
        auto const joined = [&](int row) {
          double const u = mine.warp.shuffle(tile % 2 * 16 + 2 * quad() + row, mine.argument[tile / 2]);
          return sums[f][tile][2 * row] + u * sums[f][tile][2 * row + 1];
        };
        reinterpret_cast<double2*>(shared.values[in_quad()])[8 * tile + quad()] = {joined(0), joined(1)};
      }
      __syncwarp();
      Column const column = phases.column(tables, slot, f);
#pragma unroll
      for (int r = 0; r < Pairs; ++r) {
        auto const part = [&](int c) { return shared.values[c][r * warp_size + own_lane()]; };
        if (mine.exists(r)) column.store(rows[r], cos[r], {{part(0), part(1)}, {part(2), part(3)}});
      }
      __syncwarp();
    }
  }
};

/// sums (steps x columns) = values (steps x pairs) weighted phases (pairs x columns), of which the last stay in
/// registers. Rows q and q + 8 are p_1 and p_2 of the steps from 4 q on, so a lane ends with one part of four steps.
template <int Fields, int Pairs>
struct MultiplyRings {
  struct Shared {
    double2 values[stage_steps / 4][value_row<Pairs>];  // And at first the weighted phases.
    Step steps[stage_steps];
  };
  using Weighted = double[Fields][8 * Pairs];

  RecurrenceTables tables;
  OrderPhases phases;
  Terms<Complex> terms;
  BlockGrid grid;

  __device__ __forceinline__ void operator()(device::Block const& block, Shared& shared) const {
    int const slot = grid.row(block), first = grid.column(block) * Pairs * warp_size;
    OrderTables const order = tables.order(slot);
    bool const polar = tables.pair[first].is_polar();
    Recurrences<Pairs> mine(Warp(block), tables, first, polar);
    int k = mine.admit(order, -1);
    if (k == order.steps) return;
    Step ahead = order.step[min(k + own_lane(), order.steps)];
    int next_start = mine.admit(order, k);
    Weighted weighted;
    load(mine, order, slot, shared, weighted);
    double carried[Fields]{};
    for (; k < order.steps; k += stage_steps) {
      shared.steps[own_lane()] = ahead.in_form(polar);
      __syncwarp();
      ahead = order.step[min(k + stage_steps + own_lane(), order.steps)];
      for (int chunk = 0; chunk < stage_steps && k + chunk < order.steps; chunk += chunk_steps) {
        if (k + chunk == next_start) next_start = mine.admit(order, k + chunk);
        take_steps(mine, shared.steps + chunk, [&](int half, int r, double early, double late) {
          shared.values[chunk / 4 + half][r * warp_size + own_lane()] = {early, late};
        });
      }
      Factors const factors(order, k + 4 * quad());
      __syncwarp();
      double sums[2][4]{};  // One field takes both, so that a product need not wait for the one before.
#pragma unroll
      for (int tile = 0; tile < 8 * Pairs; ++tile) {
        double2 const a = shared.values[quad()][4 * tile + in_quad()];
#pragma unroll
        for (int f = 0; f < Fields; ++f) multiply_add(a.x, a.y, weighted[f][tile], sums[Fields == 1 ? tile % 2 : f]);
      }
      Step const inner[2]{shared.steps[4 * quad() + 1], shared.steps[4 * quad() + 2]};
      __syncwarp();
#pragma unroll
      for (int i = 0; i < 4 && Fields == 1; ++i) sums[0][i] += sums[1][i];
#pragma unroll
      for (int f = 0; f < Fields; ++f) {
        unfold(mine.warp, order, k + 4 * quad(), inner, factors, sums[f], terms.of(order, f), carried[f]);
      }
    }
  }

  __device__ __forceinline__ void load(Recurrences<Pairs> const& mine, OrderTables const& order, int slot,
                                       Shared& shared, Weighted& weighted) const {
#pragma unroll
    for (int r = 0; r < Pairs; ++r) {
      int const pair = mine.pair(r);
      bool const counts = mine.exists(r) & (order.start(pair) < order.steps);
#pragma unroll
      for (int f = 0; f < Fields; ++f) {
        Parts const loaded =
            phases.column(tables, slot, f).load(phases.rows[pair], tables.pair[pair].cos, phases.weight(pair));
        Parts const sums = counts ? loaded : Parts{};
        double const parts[4]{sums.even.real(), sums.even.imag(), sums.odd.real(), sums.odd.imag()};
#pragma unroll
        for (int c = 0; c < 4; ++c) {
          shared.values[4 * f + c][r * warp_size + own_lane()] = {parts[c], parts[c] * mine.argument[r]};
        }
      }
    }
    __syncwarp();
#pragma unroll
    for (int f = 0; f < Fields; ++f) {
      auto const* const row = reinterpret_cast<double const*>(shared.values[4 * f + quad() / 2]);
#pragma unroll
      for (int tile = 0; tile < 8 * Pairs; ++tile) weighted[f][tile] = row[2 * (4 * tile + in_quad()) + quad() % 2];
    }
  }

  /// What a lane's part of the sums of four steps from k on adds to their own terms, and to those of the next step.
  struct Factors {
    __device__ __forceinline__ Factors(OrderTables const& order, int k) {
      Fold const* const folds = order.fold + min(k, order.steps);
#pragma unroll
      for (int s = 0; s < 4; ++s) {
        own[s] = *(in_quad() < 2 ? &folds[s].even : &folds[s].odd);
        next[s] = in_quad() < 2 ? folds[s].next : 0;
      }
    }

    double own[4], next[4];
  };

  /// In the first lanes, `carried` is what the stage before adds to this one's first term.
  __device__ __forceinline__ static void unfold(Warp const& lanes, OrderTables const& order, int k,
                                                Step const (&inner)[2], Factors const& factors, double const (&c)[4],
                                                Complex* to, double& carried) {
    double const sums[4]{c[2] - inner[0].a * c[1] - inner[0].b * c[0], c[0], c[2],
                         c[0] + inner[1].a * c[3] + inner[1].b * c[2]};
    double const passed = lanes.shuffle((own_lane() + warp_size - 4) % warp_size, sums[3] * factors.next[3]);
    double from_before = quad() == 0 ? carried : passed;
    carried = passed;
#pragma unroll
    for (int s = 0; s < 4; ++s) {
      if (2 * (k + s) + in_quad() / 2 < order.terms) {
        device::atomic_add(reinterpret_cast<double*>(to) + (4 * (k + s) + in_quad()),
                           sums[s] * factors.own[s] + from_before);
      }
      from_before = sums[s] * factors.next[s];
    }
  }
};

template <int Fields, int Pairs, int Warps, int Blocks>
void multiply_degrees(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                      OrderPhases const& phases) {
  using Kernel = MultiplyDegrees<Fields, Pairs, Warps>;
  Index const columns = ceil_div(tables.pairs, Pairs * warp_size);
  device::launch_blocks<typename Kernel::Shared, Warps * warp_size, Blocks>(
      exec, "quadriga::sphere::multiply_degrees"_label, {columns * ceil_div(tables.slots, Warps), Warps * warp_size},
      Kernel{tables, terms, phases, {static_cast<unsigned>(columns)}});
}

template <int Fields, int Pairs, int Blocks>
void multiply_rings(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases,
                    Terms<Complex> const& terms) {
  using Kernel = MultiplyRings<Fields, Pairs>;
  Index const columns = ceil_div(tables.pairs, Pairs * warp_size);
  device::launch_blocks<typename Kernel::Shared, warp_size, Blocks>(
      exec, "quadriga::sphere::multiply_rings"_label, {columns * tables.slots, warp_size},
      Kernel{tables, phases, terms, {static_cast<unsigned>(columns)}});
}

}  // namespace
}  // namespace few

// The shapes are the fastest of those measured on an H200 from lmax 1023 to 4095.

void synthesize_few(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                    OrderPhases const& phases) {
  using few::multiply_degrees;
  (terms.fields == 1 ? multiply_degrees<1, 4, 4, 3> : multiply_degrees<2, 4, 4, 2>)(exec, tables, terms, phases);
}

void accumulate_few(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases,
                    Terms<Complex> const& terms) {
  using few::multiply_rings;
  (terms.fields == 1 ? multiply_rings<1, 4, 8> : multiply_rings<2, 4, 8>)(exec, tables, phases, terms);
}

}  // namespace quadriga::sphere::detail::warps
