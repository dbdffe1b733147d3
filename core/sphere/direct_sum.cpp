#include "quadriga/core/sphere/direct_sum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <set>
#include <vector>

#include "quadriga/core/sphere/shares.hpp"

namespace quadriga::sphere {
namespace {

using Real = long double;
using Wide = std::complex<Real>;
constexpr Real pi = std::numbers::pi_v<Real>;

/// P_lm of one order, by x P_l = e_{l+1} P_{l+1} + e_l P_{l-1}.
class Order {
 public:
  Order(Index m, Index lmax) : m_(m) {
    Real square = 1 / (4 * pi);
    for (Index j = 1; j <= m; ++j) square *= Real(2 * j + 1) / Real(2 * j);
    sectoral_ = (m % 2 == 0 ? 1 : -1) * std::sqrt(square);
    for (Index l = m + 1; l <= lmax + 1; ++l)
      inverse_e_.push_back(std::sqrt(Real(4 * l * l - 1) / Real(l * l - m * m)));
    for (Real const inverse : inverse_e_) e_.push_back(1 / inverse);
  }

  /// Calls visit(l - m, P_lm) for each degree. sin^m may be out of any type's range, so its exponent is kept apart.
  template <class Visit>
  void for_each_degree(Real cos, Real sin, Visit const& visit) const {
    constexpr Real large = 0x1p300L;
    Real const power = Real(m_) * std::log2(sin);
    auto scale = static_cast<Index>(-power / 300);
    Real previous = 0, current = sectoral_ * std::exp2(power + 300 * Real(scale));
    for (std::size_t i = 0; i < inverse_e_.size(); ++i) {
      if (scale == 0) visit(i, current);
      previous = std::exchange(current, (cos * current - e_[i] * previous) * inverse_e_[i]);
      if (scale > 0 && std::abs(current) > 1) {
        previous /= large;
        current /= large;
        --scale;
      }
    }
  }

 private:
  Index m_;
  Real sectoral_;
  std::vector<Real> e_{0}, inverse_e_;  ///< e_l from l = m, and 1 / e_l from l = m + 1.
};

/// exp(i m phi) at a pixel of a ring.
Wide wave(Grid const& grid, Index ring, Index along, Index m) {
  Index const size = grid.ring_size(ring);
  Index const half_pixels = m * (2 * along + (grid.is_shifted(ring) ? 1 : 0)) % (2 * size);
  return std::polar(Real{1}, pi * Real(half_pixels) / Real(size));
}

/// The first and last of [0, count), and a few between.
std::vector<Index> sample(Index count, int between, std::mt19937_64& random) {
  std::set<Index> chosen{0, count - 1};
  for (int i = 0; i < between; ++i) chosen.insert(static_cast<Index>(random() % count));
  return {chosen.begin(), chosen.end()};
}

/// Collects differences, and lets no NaN pass.
class Worst {
 public:
  void add(double difference) {
    worst_ = std::isnan(difference) ? std::numeric_limits<double>::infinity() : std::max(worst_, difference);
  }
  [[nodiscard]] double relative_to(Communicator const& comm, double scale) const {
    double const worst = comm.all_reduce(worst_, Reduce::max);
    return worst == 0 ? 0 : worst / scale;
  }

 private:
  double worst_ = 0;
};

void sum_over_ranks(Communicator const& comm, std::vector<std::complex<double>>& values) {
  comm.all_reduce(std::span(reinterpret_cast<double*>(values.data()), 2 * values.size()), Reduce::sum);
}

/// The sum along one ring of value(j) exp(-i m phi_j).
template <class Value>
Wide ring_sum(Grid const& grid, Index ring, Index m, Value const& value) {
  Wide const turn = std::conj(wave(grid, ring, 1, m)) * wave(grid, ring, 0, m);
  Wide sum = 0, factor = std::conj(wave(grid, ring, 0, m));
  for (Index j = 0, size = grid.ring_size(ring); j < size; ++j, factor *= turn) sum += Real{value(j)} * factor;
  return sum;
}

}  // namespace

double DirectSum::synthesis_error(HostCoefficients alm, std::span<double const> map) const {
  BandShare const orders(band, comm.rank(), comm.size());
  std::vector<Latitude> const latitudes = grid.latitudes();
  std::mt19937_64 random(seed);
  std::vector<Index> const rings = sample(grid.rings(), 4, random);
  std::vector<std::vector<Index>> pixels;
  std::vector<std::vector<std::complex<double>>> expected;
  for (Index const ring : rings) {
    pixels.push_back(sample(grid.ring_size(ring), 6, random));
    expected.emplace_back(pixels.back().size());
  }

  for (Index slot = 0; slot < orders.orders(); ++slot) {
    Index const m = orders.order(slot);
    Order const order(m, band.lmax());
    for (std::size_t r = 0; r < rings.size(); ++r) {
      Latitude const& at = latitudes[grid.pair_of(rings[r])];
      Wide phase = 0;
      order.for_each_degree(rings[r] < grid.pairs() ? at.cos : -at.cos, at.sin,
                            [&](std::size_t i, Real p) { phase += p * Wide(alm[orders.first(slot) + i]); });
      for (std::size_t j = 0; j < pixels[r].size(); ++j) {
        expected[r][j] +=
            (m == 0 ? 1 : 2) * static_cast<double>((phase * wave(grid, rings[r], pixels[r][j], m)).real());
      }
    }
  }

  GridShare const share(grid, comm.rank(), comm.size());
  Worst worst;
  for (auto& values : expected) sum_over_ranks(comm, values);
  for (Index row = 0; row < share.rows(); ++row) {
    auto const r = std::find(rings.begin(), rings.end(), share.ring(row)) - rings.begin();
    if (r == std::ssize(rings)) continue;
    for (std::size_t j = 0; j < pixels[r].size(); ++j) {
      worst.add(std::abs(map[share.first(row) + pixels[r][j]] - expected[r][j]));
    }
  }
  double squares = 0;
  for (auto const& value : alm) squares += 2 * std::norm(value);
  double const norm = std::sqrt(comm.all_reduce(squares, Reduce::sum));
  return worst.relative_to(comm, norm * static_cast<double>(Real(band.lmax() + 1) / std::sqrt(4 * pi)));
}

double DirectSum::adjoint_error(std::span<double const> map, std::span<double const> weights,
                                HostCoefficients alm) const {
  return step_error(map, {}, weights, {}, alm);
}

double DirectSum::step_error(std::span<double const> map, std::span<double const> fit, std::span<double const> weights,
                             HostCoefficients before, HostCoefficients alm) const {
  BandShare const orders(band, comm.rank(), comm.size());
  GridShare const share(grid, comm.rank(), comm.size());
  std::vector<Latitude> const latitudes = grid.latitudes();
  auto const weight = [&](Index row) { return weights.empty() ? 1 : weights[grid.pair_of(share.ring(row))]; };
  std::mt19937_64 random(seed);
  Worst worst;
  for (Index const m : sample(band.mmax() + 1, 3, random)) {
    Order const order(m, band.lmax());
    std::vector<Wide> sums(band.lmax() + 1 - m);
    for (Index row = 0; row < share.rows(); ++row) {
      Index const ring = share.ring(row), first = share.first(row);
      Wide const phase = Real{weight(row)} * ring_sum(grid, ring, m, [&](Index j) {
                           return map[first + j] - (fit.empty() ? 0 : fit[first + j]);
                         });
      Latitude const& at = latitudes[grid.pair_of(ring)];
      order.for_each_degree(ring < grid.pairs() ? at.cos : -at.cos, at.sin,
                            [&](std::size_t i, Real p) { sums[i] += p * phase; });
    }
    std::vector<std::complex<double>> expected(sums.begin(), sums.end());
    sum_over_ranks(comm, expected);
    if (m % comm.size() != comm.rank()) continue;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      std::size_t const at = orders.first(m / comm.size()) + i;
      worst.add(std::abs(alm[at] - (before.empty() ? 0.0 : before[at]) - expected[i]));
    }
  }

  // Cauchy and Schwarz bound a coefficient by the weighted norms of the map and of Y_lm, whose mean square is 1 / 4 pi.
  std::vector<std::complex<double>> totals(2);
  for (Index row = 0; row < share.rows(); ++row) {
    for (Index i = share.first(row); i < share.first(row + 1); ++i) {
      totals[0] += weight(row) * (map[i] * map[i] + (fit.empty() ? 0 : fit[i] * fit[i]));
    }
    totals[1] += weight(row) * static_cast<double>(grid.ring_size(share.ring(row))) / (4 * std::numbers::pi);
  }
  sum_over_ranks(comm, totals);
  return worst.relative_to(comm, std::sqrt(totals[0].real() * totals[1].real()));
}

double DirectSum::spectrum_error(HostCoefficients a, HostCoefficients b, std::span<double const> cl) const {
  BandShare const orders(band, comm.rank(), comm.size());
  std::vector<double> cross(cl.size()), of_a(cl.size()), of_b(cl.size());
  for (Index slot = 0, i = 0; slot < orders.orders(); ++slot) {
    for (Index m = orders.order(slot), l = m; l <= band.lmax(); ++l, ++i) {
      double const factor = (m == 0 ? 1 : 2) / static_cast<double>(2 * l + 1);
      cross[l] += factor * (a[i] * std::conj(b[i])).real();
      of_a[l] += factor * std::norm(a[i]);
      of_b[l] += factor * std::norm(b[i]);
    }
  }
  for (auto* sums : {&cross, &of_a, &of_b}) comm.all_reduce(std::span(*sums), Reduce::sum);
  Worst worst;
  for (std::size_t l = 0; l < cl.size(); ++l) {
    if (cl[l] != cross[l]) worst.add(std::abs(cl[l] - cross[l]) / (std::sqrt(of_a[l]) * std::sqrt(of_b[l])));
  }
  return worst.relative_to(comm, 1);
}

}  // namespace quadriga::sphere
