#include "quadriga/core/sphere/legendre/recurrence.hpp"

#include <algorithm>
#include <vector>

namespace quadriga::sphere::detail {
namespace {

/// The square of e_l, where x P_l = e_{l+1} P_{l+1} + e_l P_{l-1}.
KOKKOS_INLINE_FUNCTION double coupling_squared(double l, double m) { return (l - m) * (l + m) / (4 * l * l - 1); }

KOKKOS_INLINE_FUNCTION void fill_legendre(OrderPlace const& order, Step* steps, Fold* folds) {
  double c = math::sqrt(2.0 * order.m + 3), sign = 1;
  for (int k = 0; k < order.steps; ++k, sign = -sign) {
    int const l = order.m + 2 * k, left = order.terms - 2 * k;
    double const e1 = coupling_squared(l + 1, order.m), e2 = coupling_squared(l + 2, order.m);
    double const a = sign * c * c;
    steps[k] = {a, -a * (e1 + e2)};
    folds[k] = {left > 0 ? c * math::sqrt(e1) : 0, left > 1 ? c : 0, left > 2 ? c * math::sqrt(e2) : 0};
    c = sign / (math::sqrt(e2 * coupling_squared(l + 3, order.m)) * c);
  }
}

/// The normalised d^l_{mn} obey x d_l = g_{l+1} d_{l+1} + mn / (l (l + 1)) d_l + g_l d_{l-1}, and are taken as c_k p_k.
/// The term that is summed for the southern ring has the sign of the mirror image.
KOKKOS_INLINE_FUNCTION void fill_wigner(OrderPlace const& order, int spin, int branch, Step* steps, Fold* folds) {
  double const m = order.m, n = branch == 0 ? -spin : spin;
  int const lowest = order.m > spin ? order.m : spin;
  double before = 0, c = 1, g = 0;
  for (int k = 0; k < order.steps; ++k) {
    double const l = lowest + k, next_g = math::sqrt(coupling_squared(l + 1, m) * (l + 1 - n) * (l + 1 + n)) / (l + 1);
    double const next_c = k == 0 ? 1 : -g * before / next_g, a = c / (next_g * next_c);
    steps[k] = {a, -a * (m * n / (l * (l + 1)))};
    double const north = 2 * k < order.terms ? c : 0, south = (lowest + k + order.m + spin) % 2 == 0 ? north : -north;
    folds[k] = branch == 0 ? Fold{north, south, 0} : Fold{south, north, 0};
    before = c;
    c = next_c;
    g = next_g;
  }
}

void fill_steps(Exec const& exec, RecurrenceTables const& tables, int spin) {
  Kokkos::parallel_for(
      "quadriga::sphere::fill_steps"_label, uneven_range(exec, tables.slots), QUADRIGA_LAMBDA(Index slot) {
        OrderPlace const order = tables.place[slot];
        Step* const steps = tables.step + order.first_step;
        Fold* const folds = tables.fold + order.first_step;
        if (tables.wigner) {
          fill_wigner(order, spin, static_cast<int>(slot % 2), steps, folds);
        } else {
          fill_legendre(order, steps, folds);
        }
      });
}

/// One more place follows those of the slots, and starts where their steps end.
std::vector<OrderPlace> order_places(Series const& series) {
  LocalBand const& share = series.share;
  std::vector<OrderPlace> places;
  Index first_step = 0;
  for (Index slot = 0; slot < series.slots(); ++slot) {
    Index const order = series.is_wigner() ? slot / 2 : slot, m = share.order(order);
    Index first_term = 0, terms = 0;
    if (series.is_wigner()) {
      terms = 2 * std::max<Index>(0, share.lmax() + 1 - std::max(m, series.spin));
      first_term = 2 * share.first(order + 1) - terms;
    } else if (order < share.orders()) {
      terms = share.degrees(order) + series.spin;
      first_term = share.first(order) + order * series.spin;
    }
    Index const steps = round_up(ceil_div(terms, 2), chunk_steps);
    places.push_back({first_step, first_term, static_cast<int>(m), static_cast<int>(terms), static_cast<int>(steps)});
    first_step += steps;
  }
  places.push_back({first_step, 0, 0, 0, 0});
  return places;
}

}  // namespace

Recurrence::Recurrence(Exec const& exec, Series const& series, std::span<Latitude const> latitudes, int group)
    : pair_(to_device(exec, "quadriga::sphere::ring_pairs", series.ring_pairs(latitudes))),
      place_(to_device(exec, "quadriga::sphere::order_places", order_places(series))),
      step_(zeros<Step>(exec, "quadriga::sphere::steps", order_places(series).back().first_step + 2 * chunk_steps)),
      fold_(zeros<Fold>(exec, "quadriga::sphere::folds", length(step_))),
      chunk_(allocate<std::uint16_t>("quadriga::sphere::start_chunks", series.slots() * length(pair_))),
      state_(allocate<State>("quadriga::sphere::start_states", length(chunk_))),
      tables_{static_cast<int>(series.slots()),
              static_cast<int>(pair_.size()),
              series.is_wigner(),
              pair_.data(),
              place_.data(),
              step_.data(),
              fold_.data(),
              chunk_.data(),
              state_.data()} {
  fill_steps(exec, tables_, static_cast<int>(series.spin));
  store_starts(exec, series, tables_, group);
}

double Recurrence::bytes(Series const& series, Index pairs) {
  return static_cast<double>(order_places(series).back().first_step) * (sizeof(Step) + sizeof(Fold)) +
         static_cast<double>(series.slots() * pairs) * (sizeof(std::uint16_t) + sizeof(State));
}

}  // namespace quadriga::sphere::detail
