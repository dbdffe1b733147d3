// Finds where each recurrence starts to matter, by following it from its first degree with an exponent of its own.
#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/sphere/legendre/recurrence.hpp"

namespace quadriga::sphere::detail {
namespace {

constexpr std::uint16_t never = 0xffff;
static_assert(Band::largest_degree / chunk_steps + 1 < never);

KOKKOS_INLINE_FUNCTION Scaled times(Scaled a, Scaled b) {
  Scaled const product{a.value * b.value, a.scale + b.scale};
  return product.value >= 0x1p256 ? Scaled{product.value * 0x1p-256, product.scale + 1} : product;
}

/// For a base from 0 to 1.
KOKKOS_INLINE_FUNCTION Scaled power(double base, int exponent) {
  Scaled result{1, 0};
  for (Scaled square = base < 1 ? Scaled{base * 0x1p256, -1} : result; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = times(result, square);
    square = times(square, square);
  }
  return result;
}

/// The first function of each slot, with the Condon-Shortley phase.
struct FirstFunctions {
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Scaled operator()(Index slot, int m, RingPair const& pair) const {
    int const s = wigner ? spin : 0;
    bool const second_branch = wigner && slot % 2 == 1;
    Scaled first = times(factors[m], power(pair.sin, m > s ? m - s : s - m));
    if (wigner) {
      double const half_sine_squared = -pair.near_pole / 2;
      first = times(first, power(second_branch ? 1 - half_sine_squared : half_sine_squared, m < s ? m : s));
    } else {
      for (int j = 0; j < spin; ++j) first = times(first, {1 / pair.sin, 0});
    }
    int const turns = second_branch ? (m > s ? m - s : 0) : m;
    return {turns % 2 == 0 ? first.value : -first.value, first.scale};
  }

  Scaled const* factors;
  int spin;
  bool wigner;
};

/// The host takes neighbouring pairs as vectors.
constexpr int climb_lanes = runs_on_host ? 16 : 1;

/// The recurrences of one slot on a few neighbouring pairs, from step 0.
class Climb {
 public:
  /// Lanes past the last pair repeat it.
  KOKKOS_INLINE_FUNCTION Climb(RecurrenceTables const& tables, FirstFunctions const& functions, Index slot, int first)
      : polar_(tables.pair[first].is_polar()) {
    for (int lane = 0; lane < climb_lanes; ++lane) {
      RingPair const& pair = tables.pair[first + lane < tables.pairs ? first + lane : tables.pairs - 1];
      Scaled const function = functions(slot, tables.place[slot].m, pair);
      argument_[lane] = pair.argument(polar_);
      previous_[lane] = 0;
      current_[lane] = function.value;
      scale_[lane] = function.scale;
    }
  }

  /// Takes one chunk of steps, over which a value grows by less than 2^150.
  KOKKOS_INLINE_FUNCTION void advance(Step const* steps) {
    for (int k = 0; k < chunk_steps; k += 2) {
      Step const first = steps[k].in_form(polar_), second = steps[k + 1].in_form(polar_);
      for (int lane = 0; lane < climb_lanes; ++lane) {
        previous_[lane] += (first.a * argument_[lane] + first.b) * current_[lane];
        current_[lane] += (second.a * argument_[lane] + second.b) * previous_[lane];
      }
    }
    for (int lane = 0; lane < climb_lanes; ++lane) {
      bool const large = math::fabs(current_[lane]) >= 0x1p256;
      previous_[lane] *= large ? 0x1p-256 : 1;
      current_[lane] *= large ? 0x1p-256 : 1;
      scale_[lane] += large ? 1 : 0;
    }
  }

  /// Whether a double holds the state with room to spare. A chunk cannot take it from below this to where it matters.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool in_range(int lane) const { return scale_[lane] >= -3; }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION State state(int lane) const {
    double factor = 1;
    for (int scale = scale_[lane]; scale < 0; ++scale) factor *= 0x1p-256;
    return {previous_[lane] * factor, current_[lane] * factor};
  }

  /// A function is up to a few hundred times p_k, so 2^-60 is below the rounding of terms of size 1.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool any_matters() const {
    int count = 0;
    for (int lane = 0; lane < climb_lanes; ++lane) {
      double const size = math::fabs(previous_[lane]) + math::fabs(current_[lane]);
      count += (scale_[lane] >= 0) | ((scale_[lane] == -1) & (size > 0x1p196));
    }
    return count > 0;
  }

 private:
  bool polar_;
  double argument_[climb_lanes], previous_[climb_lanes], current_[climb_lanes];
  int scale_[climb_lanes];
};

/// The chunk in which each slot starts to matter on each group. Legendre's functions do so first on the pair that is
/// nearest to the equator. Wigner's may on any.
Vector<int> find_group_starts(Exec const& exec, RecurrenceTables const& tables, FirstFunctions const& functions,
                              int group) {
  int const spacing = tables.wigner ? climb_lanes : group;
  Index const groups = ceil_div(tables.pairs, group), probes = ceil_div(tables.pairs, spacing);
  auto starts = allocate<int>("quadriga::sphere::group_starts", tables.slots * groups);
  fill(exec, starts, never);
  Kokkos::parallel_for(
      "quadriga::sphere::find_group_starts"_label, uneven_range(exec, tables.slots * probes), QUADRIGA_LAMBDA(Index i) {
        Index const slot = i / probes;
        OrderTables const order = tables.order(slot);
        int const first = static_cast<int>(i % probes) * spacing;
        if (tables.place[slot].m > tables.pair[first].reach) return;
        Climb climb(tables, functions, slot, first);
        bool mattered = climb.any_matters();
        for (int k = 0; k < order.steps; k += chunk_steps) {
          if (!mattered) climb.advance(order.step + k);
          if (mattered || climb.any_matters()) {
            device::atomic_min(&starts(slot * groups + first / group), k / chunk_steps);
            return;
          }
        }
      });
  return starts;
}

}  // namespace

void store_starts(Exec const& exec, Series const& series, RecurrenceTables const& tables, int group) {
  auto const factors = to_device(exec, "quadriga::sphere::first_factors", series.first_factors());
  FirstFunctions const functions{factors.data(), static_cast<int>(series.spin), tables.wigner};
  ConstVector<int> const group_starts = find_group_starts(exec, tables, functions, group);
  Index const groups = ceil_div(tables.pairs, group), climbs = ceil_div(tables.pairs, climb_lanes);
  Kokkos::parallel_for(
      "quadriga::sphere::store_starts"_label, uneven_range(exec, tables.slots * climbs), QUADRIGA_LAMBDA(Index i) {
        Index const slot = i / climbs;
        OrderTables const order = tables.order(slot);
        int const first = static_cast<int>(i % climbs) * climb_lanes;
        int const group_start = group_starts(slot * groups + first / group);
        std::uint16_t* const chunks = tables.chunk + slot * tables.pairs + first;
        State* const states = tables.state + slot * tables.pairs + first;

        int reached = 0;  // Pairs that the order reaches are the first ones.
        for (int lane = 0; lane < climb_lanes && first + lane < tables.pairs; ++lane) {
          chunks[lane] = never;
          if (group_start != never && tables.place[slot].m <= tables.pair[first + lane].reach) ++reached;
        }
        if (reached == 0) return;
        Climb climb(tables, functions, slot, first);
        for (int k = 0, waiting = reached; k < order.steps; k += chunk_steps) {
          for (int lane = 0; k >= group_start * chunk_steps && lane < reached; ++lane) {
            if (chunks[lane] != never || !climb.in_range(lane)) continue;
            chunks[lane] = static_cast<std::uint16_t>(k / chunk_steps);
            states[lane] = climb.state(lane);
            --waiting;
          }
          if (waiting == 0) return;
          climb.advance(order.step + k);
        }
      });
  exec.fence();
}

}  // namespace quadriga::sphere::detail
