// The Legendre stage in CPU vectors. A block of ring pairs stays in the first-level cache, and each pass over it takes
// a few steps, so that the steps' factors stay in registers and the vectors of a pass do not depend on each other.
#include <algorithm>
#include <array>

#include "quadriga/core/sphere/detail/legendre.hpp"

namespace quadriga::sphere::detail {
namespace {

#if defined(__AVX512F__)
constexpr int lanes = 8;
#elif defined(__AVX__)
constexpr int lanes = 4;
#else
constexpr int lanes = 2;
#endif

using Pack = double __attribute__((vector_size(lanes * sizeof(double))));

constexpr int group = 16;
constexpr int block_pairs = 256;

/// Orders that one thread takes together, so that it uses whole cache lines of the phases.
constexpr int task_orders = 4;

/// A pack of pairs. `parts` is [even real, even imaginary, odd real, odd imaginary].
struct PairPack {
  Pack argument, previous, current;
  std::array<Pack, 4> parts;
};

/// The recurrences of one order on a block of pairs. They start in turn, from the equator.
class Block {
 public:
  Block(RecurrenceTables const& tables, OrderTables const& order, int first)
      : order_(order),
        first_(first),
        count_(std::min(block_pairs, tables.pairs - first)),
        polar_(tables.pair[first].is_polar()) {
    std::fill_n(packs_.begin(), ceil_div(count_, lanes), PairPack{});
    for (int i = 0; i < count_; ++i) packs_[i / lanes].argument[i % lanes] = tables.pair[first + i].argument(polar_);
  }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] bool starts(int i) const { return order_.start(first_ + i) < order_.steps; }

  [[nodiscard]] Parts parts(int i) const {
    auto const& parts = packs_[i / lanes].parts;
    return {{parts[0][i % lanes], parts[1][i % lanes]}, {parts[2][i % lanes], parts[3][i % lanes]}};
  }

  void set_parts(int i, Parts const& values) {
    std::array const flat{values.even.real(), values.even.imag(), values.odd.real(), values.odd.imag()};
    for (int c = 0; c < 4; ++c) packs_[i / lanes].parts[c][i % lanes] = flat[c];
  }

  /// Calls pass(k, steps, packs) for every `Steps` steps, with the packs in which any pair has started.
  template <int Steps, class Pass>
  void run(Pass const& pass) {
    int started = 0;
    for (int k = order_.start(first_); k < order_.steps; k += Steps) {
      for (; started < count_ && order_.start(first_ + started) == k; ++started) {
        packs_[started / lanes].previous[started % lanes] = order_.state[first_ + started].previous;
        packs_[started / lanes].current[started % lanes] = order_.state[first_ + started].current;
      }
      std::array<Step, Steps> steps;
      for (int s = 0; s < Steps; ++s) steps[s] = order_.step[k + s].in_form(polar_);
      pass(k, steps, std::span(packs_.data(), ceil_div(started, lanes)));
    }
  }

 private:
  OrderTables order_;
  int first_, count_;
  bool polar_;
  std::array<PairPack, block_pairs / lanes> packs_;
};

/// Takes two steps, and returns the values before each.
[[gnu::always_inline]] inline std::array<Pack, 2> advance(PairPack& pack, Step const& first, Step const& second) {
  Pack const before = pack.current;
  pack.previous += (first.a * pack.argument + first.b) * before;
  pack.current += (second.a * pack.argument + second.b) * pack.previous;
  return {before, pack.previous};
}

/// Calls work(slot, first pair) for each order and block.
template <class Work>
void for_each_block(std::string const& label, Exec const& exec, RecurrenceTables const& tables, Work const& work) {
  Index const orders = tables.share.orders();
  Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, Kokkos::Schedule<Kokkos::Dynamic>> const tasks(
      exec, 0, ceil_div(orders, task_orders), Kokkos::ChunkSize(1));
  Kokkos::parallel_for(label, tasks, [&](Index task) {
    for (int first = 0; first < tables.pairs; first += block_pairs) {
      for (Index slot = task * task_orders; slot < std::min(orders, (task + 1) * task_orders); ++slot) {
        work(slot, first);
      }
    }
  });
}

void sum_degrees(Block& block, OrderTables const& order, Complex const* alm) {
  constexpr int steps_in_pass = 4;
  block.run<steps_in_pass>([&](int k, auto const& steps, std::span<PairPack> packs) {
    std::array<std::array<double, 4>, steps_in_pass> factors;
    for (int s = 0; s < steps_in_pass; ++s) {
      Parts const parts = fold_coefficients(order, alm, k + s);
      factors[s] = {parts.even.real(), parts.even.imag(), parts.odd.real(), parts.odd.imag()};
    }
    for (PairPack& pack : packs) {
      auto const [p0, p1] = advance(pack, steps[0], steps[1]);
      auto const [p2, p3] = advance(pack, steps[2], steps[3]);
      for (int c = 0; c < 4; ++c) {
        pack.parts[c] =
            pack.parts[c] + p0 * factors[0][c] + p1 * factors[1][c] + p2 * factors[2][c] + p3 * factors[3][c];
      }
    }
  });
}

Complex sum_lanes(Pack const& real, Pack const& imaginary) {
  Complex sum(real[0], imaginary[0]);
  for (int lane = 1; lane < lanes; ++lane) sum += Complex(real[lane], imaginary[lane]);
  return sum;
}

void sum_rings(Block& block, OrderTables const& order, Complex* alm) {
  Complex carried = 0;  // What the step before adds to this one's even degree.
  block.run<2>([&](int k, auto const& steps, std::span<PairPack> packs) {
    std::array<std::array<Pack, 4>, 2> sums{};
    for (PairPack& pack : packs) {
      auto const [p0, p1] = advance(pack, steps[0], steps[1]);
      for (int c = 0; c < 4; ++c) {
        sums[0][c] += p0 * pack.parts[c];
        sums[1][c] += p1 * pack.parts[c];
      }
    }
#pragma GCC unroll 2
    for (int s = 0; s < 2; ++s) {
      Fold const& fold = order.fold[k + s];
      int const degree = 2 * (k + s);
      Complex const even = sum_lanes(sums[s][0], sums[s][1]), odd = sum_lanes(sums[s][2], sums[s][3]);
      if (degree < order.degrees) alm[degree] += fold.even * even + carried;
      if (degree + 1 < order.degrees) alm[degree + 1] += fold.odd * odd;
      carried = fold.next * even;
    }
  });
}

void synthesize(Exec const& exec, RecurrenceTables const& tables, Complex const* alm, OrderPhases const& phases) {
  for_each_block("quadriga::sphere::sum_degrees"_label, exec, tables, [&](Index slot, int first) {
    OrderTables const order = tables.order(slot);
    Block block(tables, order, first);
    sum_degrees(block, order, alm + tables.share.first(slot));
    for (int i = 0; i < block.count(); ++i)
      phases.store(slot, phases.rows[first + i], tables.pair[first + i].cos, block.parts(i));
  });
}

void accumulate(Exec const& exec, RecurrenceTables const& tables, OrderPhases const& phases, double const* weights,
                Complex* alm) {
  for_each_block("quadriga::sphere::sum_rings"_label, exec, tables, [&](Index slot, int first) {
    OrderTables const order = tables.order(slot);
    Block block(tables, order, first);
    for (int i = 0; i < block.count() && block.starts(i); ++i) {
      block.set_parts(i, phases.load(slot, first + i, tables.pair[first + i].cos, weights));
    }
    sum_rings(block, order, alm + tables.share.first(slot));
  });
}

}  // namespace

LegendreKernels native_legendre() { return {group, synthesize, accumulate}; }

}  // namespace quadriga::sphere::detail
