#include "quadriga/core/sphere/detail/recurrence.hpp"

#include <algorithm>
#include <numbers>
#include <vector>

#include "quadriga/core/runtime/kernel_lambda.hpp"

namespace quadriga::sphere::detail {
namespace {

constexpr std::uint16_t never = 0xffff;
static_assert(Band::largest_degree / (2 * chunk_steps) + 1 < never);

/// The number value * 2^(256 scale), whose value is kept between 1 and 2^256 while its scale is negative.
struct Scaled {
  double value;
  int scale;

  /// Takes and gives numbers no greater than 1.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Scaled times(Scaled other) const {
    Scaled product{value * other.value, scale + other.scale};
    if (product.value >= 0x1p256) return {product.value * 0x1p-256, product.scale + 1};
    return product;
  }
};

KOKKOS_INLINE_FUNCTION Scaled power(double base, int exponent) {
  Scaled result{1, 0};
  for (Scaled square = base < 1 ? Scaled{base * 0x1p256, -1} : result; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = result.times(square);
    square = square.times(square);
  }
  return result;
}

/// The recurrences of one order on a few neighbouring pairs, from step 0. The host takes them as vectors.
template <int Lanes>
class Climb {
 public:
  /// `sectoral` is P_mm on the equator. Lanes past the last pair repeat it.
  KOKKOS_INLINE_FUNCTION Climb(RecurrenceTables const& tables, int m, double sectoral, int first)
      : polar_(tables.pair[first].is_polar()) {
    for (int lane = 0; lane < Lanes; ++lane) {
      RingPair const& pair = tables.pair[first + lane < tables.pairs ? first + lane : tables.pairs - 1];
      Scaled const sines = power(pair.sin, m);
      argument_[lane] = pair.argument(polar_);
      previous_[lane] = 0;
      current_[lane] = sectoral * sines.value;
      scale_[lane] = sines.scale;
    }
  }

  /// Takes one chunk of steps, over which a value grows by less than 2^140.
  KOKKOS_INLINE_FUNCTION void advance(Step const* steps) {
    for (int k = 0; k < chunk_steps; k += 2) {
      Step const first = steps[k].in_form(polar_), second = steps[k + 1].in_form(polar_);
      for (int lane = 0; lane < Lanes; ++lane) {
        previous_[lane] += (first.a * argument_[lane] + first.b) * current_[lane];
        current_[lane] += (second.a * argument_[lane] + second.b) * previous_[lane];
      }
    }
    for (int lane = 0; lane < Lanes; ++lane) {
      if (math::fabs(current_[lane]) < 0x1p256) continue;
      previous_[lane] *= 0x1p-256;
      current_[lane] *= 0x1p-256;
      ++scale_[lane];
    }
  }

  /// Whether a double holds the state with room to spare. A chunk cannot take it from below this to where it matters.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool in_range(int lane) const { return scale_[lane] >= -3; }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION State state(int lane) const {
    double factor = 1;
    for (int scale = scale_[lane]; scale < 0; ++scale) factor *= 0x1p-256;
    return {previous_[lane] * factor, current_[lane] * factor};
  }

  /// P_lm is up to a few hundred times p_k, so this is below the rounding of terms of size 1.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool matters(int lane) const {
    return scale_[lane] >= -1 && math::fabs(state(lane).previous) + math::fabs(state(lane).current) > 0x1p-60;
  }

 private:
  bool polar_;
  double argument_[Lanes], previous_[Lanes], current_[Lanes];
  int scale_[Lanes];
};

/// The square of e_l, where x P_l = e_{l+1} P_{l+1} + e_l P_{l-1}.
KOKKOS_INLINE_FUNCTION double coupling_squared(double l, double m) { return (l - m) * (l + m) / (4 * l * l - 1); }

/// Items that take very different times.
auto uneven_range(Exec const& exec, Index count) {
  return Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, Kokkos::Schedule<Kokkos::Dynamic>>(exec, 0, count);
}

void fill_steps(Exec const& exec, RecurrenceTables const& tables) {
  Kokkos::parallel_for(
      "quadriga::sphere::fill_steps"_label, uneven_range(exec, tables.share.orders()), QUADRIGA_LAMBDA(Index slot) {
        OrderTables const order = tables.order(slot);
        Index const first = tables.first_step[slot];
        double c = math::sqrt(2.0 * order.m + 3), sign = 1;
        for (int k = 0; k < order.steps; ++k, sign = -sign) {
          int const l = order.m + 2 * k, left = order.degrees - 2 * k;
          double const e1 = coupling_squared(l + 1, order.m), e2 = coupling_squared(l + 2, order.m);
          double const a = sign * c * c;
          tables.step[first + k] = {a, -a * (e1 + e2)};
          tables.fold[first + k] = {left > 0 ? c * math::sqrt(e1) : 0, left > 1 ? c : 0,
                                    left > 2 ? c * math::sqrt(e2) : 0};
          c = sign / (math::sqrt(e2 * coupling_squared(l + 3, order.m)) * c);
        }
      });
}

/// The chunk in which each order starts to matter on each group: on its pair nearest the equator, which is the first.
Vector<int> find_group_starts(Exec const& exec, RecurrenceTables const& tables, ConstVector<double> const& sectoral,
                              int group) {
  Index const groups = ceil_div(tables.pairs, group);
  auto starts = allocate<int>("quadriga::sphere::group_starts", tables.share.orders() * groups);
  Kokkos::parallel_for(
      "quadriga::sphere::find_group_starts"_label, uneven_range(exec, length(starts)), QUADRIGA_LAMBDA(Index i) {
        OrderTables const order = tables.order(i / groups);
        int const first = static_cast<int>(i % groups) * group;
        starts(i) = never;
        if (order.m > tables.pair[first].reach) return;
        Climb<1> climb(tables, order.m, sectoral(order.m), first);
        for (int k = 0; k < order.steps; k += chunk_steps) {
          bool const mattered = climb.matters(0);
          climb.advance(order.step + k);
          if (mattered || climb.matters(0)) {
            starts(i) = k / chunk_steps;
            return;
          }
        }
      });
  return starts;
}

constexpr int climb_lanes = runs_on_host ? 16 : 1;

void store_starts(Exec const& exec, RecurrenceTables const& tables, ConstVector<double> const& sectoral, int group) {
  ConstVector<int> const group_starts = find_group_starts(exec, tables, sectoral, group);
  Index const groups = ceil_div(tables.pairs, group), climbs = ceil_div(tables.pairs, climb_lanes);
  Kokkos::parallel_for(
      "quadriga::sphere::store_starts"_label, uneven_range(exec, tables.share.orders() * climbs),
      QUADRIGA_LAMBDA(Index i) {
        Index const slot = i / climbs;
        OrderTables const order = tables.order(slot);
        int const first = static_cast<int>(i % climbs) * climb_lanes;
        int const group_start = group_starts(slot * groups + first / group);
        std::uint16_t* const chunks = tables.chunk + slot * tables.pairs + first;
        State* const states = tables.state + slot * tables.pairs + first;

        int waiting = 0;  // Pairs that the order reaches are the first ones.
        for (int lane = 0; lane < climb_lanes && first + lane < tables.pairs; ++lane) {
          chunks[lane] = never;
          if (group_start != never && order.m <= tables.pair[first + lane].reach) ++waiting;
        }
        if (waiting == 0) return;
        Climb<climb_lanes> climb(tables, order.m, sectoral(order.m), first);
        for (int k = 0, lane = 0; k < order.steps; k += chunk_steps) {
          for (; k >= group_start * chunk_steps && lane < waiting && climb.in_range(lane); ++lane) {
            chunks[lane] = static_cast<std::uint16_t>(k / chunk_steps);
            states[lane] = climb.state(lane);
          }
          if (lane == waiting) return;
          climb.advance(order.step + k);
        }
      });
  exec.fence();
}

/// P_mm on the equator for each m, with the Condon-Shortley phase.
std::vector<double> sectoral_values(Index mmax) {
  std::vector<double> values;
  long double square = 1 / (4 * std::numbers::pi_v<long double>);
  for (Index m = 0; m <= mmax; ++m) {
    if (m > 0) square *= 1 + 0.5L / m;
    values.push_back((m % 2 == 0 ? 1 : -1) * static_cast<double>(std::sqrt(square)));
  }
  return values;
}

std::vector<RingPair> ring_pairs(Band const& band, std::span<Latitude const> latitudes) {
  std::vector<RingPair> pairs;
  for (Latitude const& at : latitudes) {
    pairs.push_back({static_cast<double>(at.cos), static_cast<double>(at.sin), static_cast<double>(at.cos * at.cos),
                     static_cast<double>(at.sin * at.sin), reach(band, at)});
  }
  std::reverse(pairs.begin(), pairs.end());
  return pairs;
}

/// Where each order's steps start, and their total.
std::vector<Index> first_steps(BandShare const& share) {
  std::vector<Index> firsts{0};
  for (Index slot = 0; slot < share.orders(); ++slot) {
    firsts.push_back(firsts.back() + round_up(ceil_div(share.degrees(slot), 2), chunk_steps));
  }
  return firsts;
}

}  // namespace

int reach(Band const& band, Latitude const& latitude) {
  // Past m = l sin(theta), P_lm decays like an Airy function whose width in m is at most about l^(1/3) / 2.
  auto const lmax = static_cast<double>(band.lmax());
  double const highest = lmax * static_cast<double>(latitude.sin) + std::max(100.0, 8 * std::cbrt(lmax));
  return static_cast<int>(std::min(highest, static_cast<double>(band.mmax())));
}

Recurrence::Recurrence(Exec const& exec, Band const& band, BandShare const& share, std::span<Latitude const> latitudes,
                       int group)
    : pair_(to_device(exec, "quadriga::sphere::ring_pairs", ring_pairs(band, latitudes))),
      first_step_(to_device(exec, "quadriga::sphere::first_steps", first_steps(share))),
      step_(zeros<Step>(exec, "quadriga::sphere::steps", first_steps(share).back() + chunk_steps)),
      fold_(allocate<Fold>("quadriga::sphere::folds", length(step_))),
      chunk_(allocate<std::uint16_t>("quadriga::sphere::start_chunks", share.orders() * length(pair_))),
      state_(allocate<State>("quadriga::sphere::start_states", length(chunk_))),
      tables_{share,         static_cast<int>(pair_.size()),
              pair_.data(),  first_step_.data(),
              step_.data(),  fold_.data(),
              chunk_.data(), state_.data()} {
  fill_steps(exec, tables_);
  store_starts(exec, tables_, to_device(exec, "quadriga::sphere::sectoral", sectoral_values(band.mmax())), group);
}

double Recurrence::bytes(BandShare const& share, Index pairs) {
  return static_cast<double>(first_steps(share).back()) * (sizeof(Step) + sizeof(Fold)) +
         static_cast<double>(share.orders() * pairs) * (sizeof(std::uint16_t) + sizeof(State));
}

}  // namespace quadriga::sphere::detail
