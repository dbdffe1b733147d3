// With E and B the coefficients and Q and U the components, the phases of a field with spin s > 0 are
//   Q_m + i U_m = -sum_l (E + iB) (-1)^s d^l_{m,-s}        Q_m - i U_m = -sum_l (E - iB) d^l_{m,s}
// for normalised Wigner functions. That is the sum that Wigner's series takes.
//
// By the Clebsch-Gordan series, sin(theta) times a function of spin s is a sum of three functions of spin s - 1, at the
// degrees l - 1, l and l + 1. So s such stages turn E and B into the Legendre series of sin^s Q and sin^s U.
#include "quadriga/core/sphere/legendre/spin_terms.hpp"

#include <cmath>
#include <vector>

#include "quadriga/core/device/launch.hpp"

namespace quadriga::sphere::detail {
namespace {

struct GradientCurl {
  Complex e, b;
};

KOKKOS_INLINE_FUNCTION Complex times_i(Complex z) { return {-z.imag(), z.real()}; }

/// One order of two fields that are `apart` in memory, and zero outside the degrees that they hold.
struct OrderSource {
  [[nodiscard]] KOKKOS_INLINE_FUNCTION GradientCurl at(int l) const {
    if (l < m || l > highest) return {};
    return {data[l - m], data[apart + l - m]};
  }

  Complex const* data;
  Index apart;
  int m, highest;
};

struct Ladder {
  /// The degree l >= 0 after some stages.
  template <int Stages>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION GradientCurl after(OrderSource const& source, int l) const {
    if constexpr (Stages == 0) {
      return source.at(l);
    } else {
      int const m = source.m;
      if (l < m) return {};
      Rung const rung = rungs[(Stages - 1) * degrees + l];
      double const below = rung.below * roots[l - m] * roots[l + m], same = rung.same * m;
      double const above = rung.above * roots[l + 1 - m] * roots[l + 1 + m];
      GradientCurl const down = after<Stages - 1>(source, l - 1), at = after<Stages - 1>(source, l),
                         up = after<Stages - 1>(source, l + 1);
      return {below * down.e + same * times_i(at.b) + above * up.e,
              below * down.b - same * times_i(at.e) + above * up.b};
    }
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION GradientCurl operator()(OrderSource const& source, int l) const {
    static_assert(highest_lowered_spin == 2);
    GradientCurl const sum = spin == 1 ? after<1>(source, l) : after<2>(source, l);
    return {-sum.e, -sum.b};
  }

  Rung const* rungs;
  double const* roots;
  int spin;
  Index degrees;
};

/// A stage looks one degree beyond those that it is asked for.
Index ladder_degrees(LocalBand const& share) { return share.lmax() + 2 * highest_lowered_spin + 1; }

/// What the degree l of spin s gives to those below, at and above it of spin s - 1.
Rung spread(Index degree, Index spin) {
  if (degree < spin) return {};
  auto const l = static_cast<double>(degree), s = static_cast<double>(spin);
  return {std::sqrt((l + s - 1) * (l + s) / (4 * l * l - 1)) / l, std::sqrt((l + 1 - s) * (l + s)) / (l * (l + 1)),
          -std::sqrt((l + 1 - s) * (l + 2 - s) / ((2 * l + 1) * (2 * l + 3))) / (l + 1)};
}

Index terms_of(Series const& series) { return series.orders == 0 ? 0 : series.terms(); }

}  // namespace

SpinTerms::SpinTerms(Exec const& exec, Series const& legendre, Series const& wigner, Index batch)
    : exec_(exec),
      share_(legendre.share),
      spin_(legendre.spin),
      wigner_orders_(wigner.orders),
      legendre_size_(terms_of(legendre)),
      wigner_size_(terms_of(wigner)),
      legendre_terms_(allocate<Complex>("quadriga::sphere::lowered_terms", 2 * batch * legendre_size_)),
      wigner_terms_(allocate<Complex>("quadriga::sphere::wigner_terms", batch * wigner_size_)) {
  if (legendre_size_ == 0) return;
  std::vector<Rung> lowering, raising;
  for (Index stage = 0; stage < spin_; ++stage) {
    for (Index l = 0, s = spin_ - stage; l < ladder_degrees(share_); ++l) {
      lowering.push_back({spread(l - 1, s).above, spread(l, s).same, spread(l + 1, s).below});
      raising.push_back(spread(l, stage + 1));
    }
  }
  std::vector<double> roots;
  for (Index n = 0; n < 2 * ladder_degrees(share_); ++n) roots.push_back(std::sqrt(static_cast<double>(n)));
  lowering_ = to_device(exec, "quadriga::sphere::lowering", lowering);
  raising_ = to_device(exec, "quadriga::sphere::raising", raising);
  roots_ = to_device(exec, "quadriga::sphere::roots", roots);
}

double SpinTerms::bytes(Series const& legendre, Series const& wigner, Index batch) {
  return static_cast<double>(2 * terms_of(legendre) + terms_of(wigner)) * static_cast<double>(batch) * sizeof(Complex);
}

void SpinTerms::set(Entries<Complex const> const& alm) const {
  LocalBand const share = share_;
  int const spin = static_cast<int>(spin_), lmax = static_cast<int>(share.lmax());
  int const orders = static_cast<int>(legendre_size_ > 0 ? share.orders() : wigner_orders_);
  Index const wigner_orders = wigner_orders_, size = share.size();
  Ladder const lower{lowering_.data(), roots_.data(), spin, ladder_degrees(share)};
  auto const lowered = legendre<Complex>(alm.count), paired = wigner<Complex>(alm.count);
  device::for_each_cell(
      exec_, "quadriga::sphere::make_spin_terms"_label, Index{alm.count} * orders, lmax + 1 + highest_lowered_spin,
      QUADRIGA_LAMBDA(int row, int degree) {
        int const entry = row / orders, slot = row % orders, m = static_cast<int>(share.order(slot)), l = m + degree;
        if (l > lmax + spin) return;
        Index const at = share.first(slot) + degree;
        OrderSource const source{alm.data + entry * alm.stride + share.first(slot), size, m, lmax};
        if (lowered.stride > 0) {
          GradientCurl const terms = lower(source, l);
          Complex* const target = lowered.data + 2 * entry * lowered.stride + at + Index{slot} * spin;
          target[0] = terms.e;
          target[lowered.stride] = terms.b;
        }
        if (slot >= wigner_orders || l > lmax) return;
        GradientCurl given = source.at(l);
        if (m == 0) given = {given.e.real(), given.b.real()};
        Complex* const target = paired.data + entry * paired.stride + 2 * at;
        target[0] = -0.5 * (given.e + times_i(given.b));
        target[1] = -0.5 * (given.e - times_i(given.b));
      });
}

void SpinTerms::get(Entries<Complex> const& alm, bool add) const {
  LocalBand const share = share_;
  int const spin = static_cast<int>(spin_), lmax = static_cast<int>(share.lmax());
  int const orders = static_cast<int>(share.orders());
  Index const wigner_orders = wigner_orders_, size = share.size();
  Ladder const raise{raising_.data(), roots_.data(), spin, ladder_degrees(share)};
  auto const lowered = legendre<Complex const>(alm.count), paired = wigner<Complex const>(alm.count);
  device::for_each_cell(
      exec_, "quadriga::sphere::gather_spin_terms"_label, Index{alm.count} * orders, lmax + 1,
      QUADRIGA_LAMBDA(int row, int degree) {
        int const entry = row / orders, slot = row % orders, m = static_cast<int>(share.order(slot)), l = m + degree;
        if (l > lmax) return;
        Index const at = share.first(slot) + degree;
        GradientCurl sum{};
        if (lowered.stride > 0) {
          Complex const* const terms =
              lowered.data + 2 * entry * lowered.stride + share.first(slot) + Index{slot} * spin;
          sum = raise({terms, lowered.stride, m, lmax + spin}, l);
        }
        if (slot < wigner_orders) {
          Complex const* const terms = paired.data + entry * paired.stride + 2 * at;
          sum = {sum.e - 0.5 * (terms[0] + terms[1]), sum.b + 0.5 * times_i(terms[0] - terms[1])};
        }
        if (m == 0) sum = {sum.e.real(), sum.b.real()};
        Complex* const target = alm.data + entry * alm.stride + at;
        target[0] = add ? target[0] + sum.e : sum.e;
        target[size] = add ? target[size] + sum.b : sum.b;
      });
}

void SpinTerms::clear(int entries) const {
  zero(exec_, slice(legendre_terms_, 0, 2 * entries * legendre_size_));
  zero(exec_, slice(wigner_terms_, 0, entries * wigner_size_));
}

namespace {

/// Calls visit(first field's phase, second field's, slot, sign) on each ring of the pairs. The sign is -1 in the south,
/// where the two branches have each other's sums.
template <class Visit>
void for_each_phase(std::string const& label, Exec const& exec, OrderPhases const& phases, Index pairs, Index columns,
                    int entries, Visit const& visit) {
  int const rings = static_cast<int>(2 * pairs);
  device::for_each_cell(
      exec, label, Index{entries} * rings, columns, QUADRIGA_LAMBDA(int i, int slot) {
        bool const southern = i % 2 == 1;
        PairRows const pair = phases.rows[i % rings / 2];
        int const row = southern ? pair.south : pair.north;
        if (row < 0) return;
        Complex* const first = phases.data + 2 * (i / rings) * phases.field_stride + row * phases.row_stride + slot;
        visit(first[0], first[phases.field_stride], slot, southern ? -1.0 : 1.0);
      });
}

}  // namespace

void SpinTerms::unmix(OrderPhases const& phases, Index pairs, Index columns, int entries) const {
  Index const orders = wigner_orders_;
  for_each_phase(
      "quadriga::sphere::unmix_branches"_label, exec_, phases, pairs, columns, entries,
      QUADRIGA_LAMBDA(Complex & first, Complex & second, int slot, double sign) {
        Complex const a = slot < orders ? first : Complex(0), b = slot < orders ? second : Complex(0);
        first = a + b;
        second = sign * times_i(b - a);
      });
}

void SpinTerms::mix(OrderPhases const& phases, Index pairs, int entries) const {
  for_each_phase(
      "quadriga::sphere::mix_branches"_label, exec_, phases, pairs, wigner_orders_, entries,
      QUADRIGA_LAMBDA(Complex & first, Complex & second, int, double sign) {
        Complex const q = first, turned = sign * times_i(second);
        first = q + turned;
        second = q - turned;
      });
}

}  // namespace quadriga::sphere::detail
