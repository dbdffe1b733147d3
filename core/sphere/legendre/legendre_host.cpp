// The Legendre sums in CPU vectors. A block of ring pairs stays in the first-level cache, and each pass over it takes
// a few steps, so that the steps' factors stay in registers and the vectors of a pass do not depend on each other.
// Several fields share a chunk of the recurrence's values, which one pass stores.
#include <algorithm>
#include <array>

#include "quadriga/core/sphere/legendre/legendre.hpp"
#include "quadriga/core/sphere/legendre/packs.hpp"

namespace quadriga::sphere::detail {
namespace vectors {
namespace {

constexpr int lanes = pack_lanes;
constexpr int group = 16;
constexpr int block_packs = 64, block_pairs = block_packs * lanes;
constexpr int most_fields = 4;

/// Slots that one thread takes together, so that it visits a row of the phases once for whole cache lines. Both
/// branches of an order, which add to the same terms, are among them.
constexpr int task_slots = 8;

/// As [even real, even imaginary, odd real, odd imaginary].
template <class T>
using Four = std::array<T, 4>;

Four<double> flat(Parts const& parts) {
  return {parts.even.real(), parts.even.imag(), parts.odd.real(), parts.odd.imag()};
}

/// The recurrences of one slot on a block of pairs. Each is zero until its start.
class Block {
 public:
  Block(RecurrenceTables const& tables, OrderTables const& order, int first)
      : order_(order),
        first_(first),
        count_(std::min(block_pairs, tables.pairs - first)),
        polar_(tables.pair[first].is_polar()) {
    std::fill_n(packs_.begin(), ceil_div(count_, lanes), Recurrences{});
    for (int i = 0; i < count_; ++i) packs_[i / lanes].argument[i % lanes] = tables.pair[first + i].argument(polar_);
    next_starts_.fill(-1);
    admit(-1);
  }

  /// Calls pass(k, packs) for each chunk, with the number of packs up to the last in which a pair has started.
  template <class Pass>
  void run(Pass const& pass) {
    for (int k = next_start_; k < order_.steps; k += chunk_steps) {
      if (k == next_start_) admit(k);
      pass(k, active_packs_);
    }
  }

  template <int Steps>
  [[nodiscard]] std::array<Step, Steps> steps(int k) const {
    std::array<Step, Steps> some;
    for (int s = 0; s < Steps; ++s) some[s] = order_.step[k + s].in_form(polar_);
    return some;
  }

  /// Takes an even number of steps on a pack, and returns the values before each.
  template <std::size_t Steps>
  [[gnu::always_inline]] std::array<Pack, Steps> advance(int pack, std::array<Step, Steps> const& some) {
    Recurrences at{packs_[pack].argument, packs_[pack].previous, packs_[pack].current};
    std::array<Pack, Steps> values;
    for (std::size_t s = 0; s < Steps; s += 2) {
      values[s] = at.current;
      values[s + 1] = at.previous += (some[s].a * at.argument + some[s].b) * at.current;
      at.current += (some[s + 1].a * at.argument + some[s + 1].b) * at.previous;
    }
    packs_[pack].previous = at.previous;
    packs_[pack].current = at.current;
    return values;
  }

 private:
  struct Recurrences {
    Pack argument, previous, current;
  };

  /// Starts the pairs that start at step k, and finds the next step at which any does.
  void admit(int k) {
    next_start_ = order_.steps;
    for (int g = 0; g * group < count_; ++g) {
      if (next_starts_[g] == k) {
        next_starts_[g] = order_.steps;
        for (int i = g * group; i < std::min(count_, (g + 1) * group); ++i) {
          int const start = order_.start(first_ + i);
          if (start > k) next_starts_[g] = std::min(next_starts_[g], start);
          if (start != k) continue;
          packs_[i / lanes].previous[i % lanes] = order_.state[first_ + i].previous;
          packs_[i / lanes].current[i % lanes] = order_.state[first_ + i].current;
          active_packs_ = std::max(active_packs_, i / lanes + 1);
        }
      }
      next_start_ = std::min(next_start_, next_starts_[g]);
    }
  }

  OrderTables order_;
  int first_, count_;
  bool polar_;
  int next_start_ = 0, active_packs_ = 0;
  std::array<int, block_pairs / group> next_starts_;
  std::array<Recurrences, block_packs> packs_;
};

/// A chunk's values on a block, as [pass][pack][step of the pass].
template <int Steps>
struct SharedValues {
  void fill(Block& block, int k, int packs) {
    for (int pass = 0; pass < chunk_steps / Steps; ++pass) {
      auto const steps = block.steps<Steps>(k + pass * Steps);
      for (int pack = 0; pack < packs; ++pack) {
        auto const made = block.advance(pack, steps);
        for (int s = 0; s < Steps; ++s) values[pass][pack][s] = made[s];  // GCC copies whole arrays in narrow pieces.
      }
    }
  }

  std::array<std::array<std::array<Pack, Steps>, block_packs>, chunk_steps / Steps> values;
};

/// Calls pass(field, k, packs, values) for every `Steps` steps of each field. values(pack) gives those steps' values.
template <int Steps, class Pass>
void for_each_pass(Block& block, int fields, Pass const& pass) {
  if (fields == 1) {
    block.run([&](int chunk, int packs) {
      for (int k = chunk; k < chunk + chunk_steps; k += Steps) {
        pass(0, k, packs, [&block, steps = block.steps<Steps>(k)](int pack) { return block.advance(pack, steps); });
      }
    });
    return;
  }
  SharedValues<Steps> shared;
  block.run([&](int chunk, int packs) {
    shared.fill(block, chunk, packs);
    for (int field = 0; field < fields; ++field) {
      for (int s = 0; s < chunk_steps; s += Steps) {
        pass(
            field, chunk + s,
            packs, [values = shared.values[s / Steps].data()](int pack) -> auto const& { return values[pack]; });
      }
    }
  });
}

/// Some neighbouring slots and fields on a block of pairs, with their parts.
struct Tile {
  /// Calls visit(column, pair, slot of the tile, pack of parts, lane) for each phase, row by row.
  template <class Visit>
  void for_each_phase(RecurrenceTables const& tables, OrderPhases const& phases, Visit const& visit) {
    for (int field = 0; field < fields; ++field) {
      std::array<Column, task_slots> columns;
      for (int s = 0; s < slots; ++s) columns[s] = phases.column(tables, first_slot + s, first_field + field);
      for (int i = 0; i < pairs; ++i) {
        constexpr int ahead = 6;  // Each row is on another page, where the hardware does not prefetch.
        PairRows const later = phases.rows[first_pair + std::min(i + ahead, pairs - 1)];
        for (int const s : {0, (slots - 1) / 2, slots - 1}) {
          __builtin_prefetch(columns[s].data + std::max(later.north, 0) * columns[s].stride);
          __builtin_prefetch(columns[s].data + std::max(later.south, 0) * columns[s].stride);
        }
        for (int s = 0; s < slots; ++s)
          visit(columns[s], first_pair + i, s, parts[s][field].packs[i / lanes], i % lanes);
      }
    }
  }

  /// The gap keeps the slots' parts of one pair out of each other's sets of the cache.
  struct BlockParts {
    std::array<Four<Pack>, block_packs + 1> packs;
  };

  int first_slot, slots, first_pair, pairs, first_field, fields;
  std::array<std::array<BlockParts, most_fields>, task_slots> parts;
};

/// Calls work(tile) for each tile, whose parts are zero.
template <class Work>
void for_each_tile(std::string const& label, Exec const& exec, RecurrenceTables const& tables, int fields,
                   Work const& work) {
  Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>, Kokkos::Schedule<Kokkos::Dynamic>> const tasks(
      exec, 0, static_cast<int>(ceil_div(tables.slots, task_slots)), Kokkos::ChunkSize(1));
  Kokkos::parallel_for(label, tasks, [&](int task) {
    Tile tile;
    tile.first_slot = task * task_slots;
    tile.slots = std::min(task_slots, tables.slots - tile.first_slot);
    for (tile.first_field = 0; tile.first_field < fields; tile.first_field += most_fields) {
      tile.fields = std::min(most_fields, fields - tile.first_field);
      for (tile.first_pair = 0; tile.first_pair < tables.pairs; tile.first_pair += block_pairs) {
        tile.pairs = std::min(block_pairs, tables.pairs - tile.first_pair);
        for (int i = 0; i < tile.slots * tile.fields; ++i) {
          std::fill_n(tile.parts[i / tile.fields][i % tile.fields].packs.begin(), ceil_div(tile.pairs, lanes),
                      Four<Pack>{});
        }
        work(tile);
      }
    }
  });
}

void sum_degrees(RecurrenceTables const& tables, Terms<Complex const> const& terms, Tile& tile, int slot) {
  constexpr int pass_steps = 4;
  OrderTables const order = tables.order(tile.first_slot + slot);
  Block block(tables, order, tile.first_pair);
  for_each_pass<pass_steps>(block, tile.fields, [&](int field, int k, int packs, auto const& values) {
    std::array<Four<double>, pass_steps> factors;
    for (int s = 0; s < pass_steps; ++s) {
      factors[s] =
          flat(StepTerms(order, terms.of(order, tile.first_field + field), k + s).folded(order, order.fold[k + s]));
    }
    for (int pack = 0; pack < packs; ++pack) {
      auto const& p = values(pack);
      Pack const p0 = in_register(p[0]), p1 = in_register(p[1]), p2 = in_register(p[2]), p3 = in_register(p[3]);
      Four<Pack>& sum = tile.parts[slot][field].packs[pack];
      for (int c = 0; c < 4; ++c) {
        sum[c] = sum[c] + p0 * factors[0][c] + p1 * factors[1][c] + p2 * factors[2][c] + p3 * factors[3][c];
      }
    }
  });
}

void synthesize(Exec const& exec, RecurrenceTables const& tables, Terms<Complex const> const& terms,
                OrderPhases const& phases) {
  for_each_tile("quadriga::sphere::sum_degrees"_label, exec, tables, terms.fields, [&](Tile& tile) {
    for (int slot = 0; slot < tile.slots; ++slot) sum_degrees(tables, terms, tile, slot);
    tile.for_each_phase(tables, phases, [&](Column const& column, int pair, int, Four<Pack> const& sums, int lane) {
      column.store(phases.rows[pair], tables.pair[pair].cos,
                   {{sums[0][lane], sums[1][lane]}, {sums[2][lane], sums[3][lane]}});
    });
  });
}

/// Adds neighbouring lanes of a and of b, and leaves those sums interleaved.
[[gnu::always_inline]] inline Pack interleaved_sums(Pack const& a, Pack const& b) {
  Pack evens, odds;
  for (int lane = 0; lane < lanes; lane += 2) {
    evens[lane] = a[lane];
    evens[lane + 1] = b[lane];
    odds[lane] = a[lane + 1];
    odds[lane + 1] = b[lane + 1];
  }
  return evens + odds;
}

[[gnu::always_inline]] inline Complex sum_lanes(Pack const& real, Pack const& imaginary) {
  Pack const both = interleaved_sums(real, imaginary);
  Complex sum(both[0], both[1]);
  for (int lane = 2; lane < lanes; lane += 2) sum += Complex(both[lane], both[lane + 1]);
  return sum;
}

void sum_rings(RecurrenceTables const& tables, Tile const& tile, int slot, Terms<Complex> const& terms) {
  constexpr int pass_steps = 2;
  OrderTables const order = tables.order(tile.first_slot + slot);
  Block block(tables, order, tile.first_pair);
  std::array<Complex, most_fields> carried{};  // What the step before adds to this one's even term.
  for_each_pass<pass_steps>(block, tile.fields, [&](int field, int k, int packs, auto const& values) {
    std::array<Four<Pack>, pass_steps> sums{};
    for (int pack = 0; pack < packs; ++pack) {
      auto const& p = values(pack);
      Pack const p0 = in_register(p[0]), p1 = in_register(p[1]);
      Four<Pack> const& parts = tile.parts[slot][field].packs[pack];
      for (int c = 0; c < 4; ++c) {
        Pack const part = in_register(parts[c]);
        sums[0][c] += p0 * part;
        sums[1][c] += p1 * part;
      }
    }
    Complex* const target = terms.of(order, tile.first_field + field);
#pragma GCC unroll 2
    for (int s = 0; s < pass_steps; ++s) {
      Fold const& fold = order.fold[k + s];
      int const term = 2 * (k + s);
      Complex const even = sum_lanes(sums[s][0], sums[s][1]), odd = sum_lanes(sums[s][2], sums[s][3]);
      if (term < order.terms) target[term] += fold.even * even + carried[field];
      if (term + 1 < order.terms) target[term + 1] += fold.odd * odd;
      carried[field] = fold.next * even;
    }
  });
}

void accumulate(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases,
                Terms<Complex> const& terms) {
  for_each_tile("quadriga::sphere::sum_rings"_label, exec, tables, terms.fields, [&](Tile& tile) {
    std::array<OrderTables, task_slots> orders;
    for (int slot = 0; slot < tile.slots; ++slot) orders[slot] = tables.order(tile.first_slot + slot);
    tile.for_each_phase(tables, phases, [&](Column const& column, int pair, int slot, Four<Pack>& parts, int lane) {
      if (orders[slot].start(pair) >= orders[slot].steps) return;
      Four<double> const loaded = flat(column.load(phases.rows[pair], tables.pair[pair].cos, phases.weight(pair)));
      for (int c = 0; c < 4; ++c) parts[c][lane] = loaded[c];
    });
    for (int slot = 0; slot < tile.slots; ++slot) sum_rings(tables, tile, slot, terms);
  });
}

}  // namespace
}  // namespace vectors

LegendreKernels native_legendre() { return {vectors::group, vectors::synthesize, vectors::accumulate}; }

}  // namespace quadriga::sphere::detail
