#include "quadriga/core/sphere/fields.hpp"

#include <utility>
#include <vector>

#include "quadriga/core/runtime/random.hpp"
#include "quadriga/core/sphere/detail/cells.hpp"
#include "quadriga/core/sphere/unseen.hpp"

namespace quadriga::sphere {

void randomize(Context const& context, Band const& band, Draw draw, Vector<Complex> const& alm) {
  BandShare const share(band, context.rank(), context.ranks());
  detail::for_each_cell(
      "quadriga::sphere::draw_coefficients"_label, context.exec(), share.orders(), band.lmax() + 1,
      QUADRIGA_LAMBDA(Index slot, Index l) {
        Index const m = share.order(slot);
        if (l < m) return;
        RandomBits const bits = random_bits(draw.seed, l * (l + 1) / 2 + m, draw.entry);
        alm(share.first(slot) + l - m) = Complex(2 * bits.uniform(0) - 1, m == 0 ? 0 : 2 * bits.uniform(1) - 1);
      });
}

namespace {

struct RowPlace {
  Index in_share, in_map, size;
};

}  // namespace

void randomize(Context const& context, Grid const& grid, Draw draw, Vector<double> const& map) {
  GridShare const share(grid, context.rank(), context.ranks());
  std::vector<RowPlace> places;
  for (Index row = 0; row < share.rows(); ++row) {
    places.push_back({share.first(row), grid.ring_first(share.ring(row)), grid.ring_size(share.ring(row))});
  }
  auto const rows = to_device(context.exec(), "quadriga::sphere::row_places", places);
  detail::for_each_cell(
      "quadriga::sphere::draw_pixels"_label, context.exec(), share.rows(), grid.nphi(),
      QUADRIGA_LAMBDA(Index row, Index j) {
        if (j >= rows(row).size) return;
        map(rows(row).in_share + j) = 2 * random_bits(draw.seed, rows(row).in_map + j, draw.entry).uniform() - 1;
      });
  context.exec().fence();
}

void cross_spectrum(Context const& context, Exchange& exchange, Band const& band, ConstVector<Complex> const& a,
                    ConstVector<Complex> const& b, Vector<double> const& cl) {
  BandShare const share(band, context.rank(), context.ranks());
  Kokkos::parallel_for(
      "quadriga::sphere::sum_orders"_label, range(context.exec(), band.lmax() + 1), QUADRIGA_LAMBDA(Index l) {
        double sum = 0;
        for (Index slot = 0; slot < share.orders() && share.order(slot) <= l; ++slot) {
          Index const m = share.order(slot), i = share.first(slot) + l - m;
          sum += (m == 0 ? 1 : 2) * (a(i).real() * b(i).real() + a(i).imag() * b(i).imag());
        }
        cl(l) = sum / static_cast<double>(2 * l + 1);
      });
  exchange.all_reduce(cl, Reduce::sum);
}

Cleaning::Cleaning(Context const& context, Grid const& grid, CleaningOptions options)
    : context_(&context), options_(std::move(options)), row_size_(grid.nphi()) {
  if (!options_.remove_monopole || grid.kind() == Grid::Kind::healpix) return;
  GridShare const share(grid, context.rank(), context.ranks());
  std::vector<Latitude> const latitudes = grid.latitudes();
  std::vector<double> areas;
  for (Index row = 0; row < share.rows(); ++row) areas.push_back(latitudes[grid.pair_of(share.ring(row))].weight);
  row_areas_ = to_device(context.exec(), "quadriga::sphere::row_areas", areas);
}

CleaningResult Cleaning::run(ConstVector<double> const& map, Vector<double> const& clean) const {
  Exec const& exec = context_->exec();
  auto const total = [&](auto const& term) {
    double const own = detail::sum_of("quadriga::sphere::sum_pixels"_label, exec, length(map), term);
    return context_->comm().all_reduce(own, Reduce::sum);
  };
  ConstVector<double> const mask = options_.mask, areas = row_areas_;
  Index const row_size = row_size_;
  // What a pixel is multiplied by, which is 0 where it has no data.
  auto const factor = QUADRIGA_LAMBDA(Index i) {
    double const weight = mask.size() == 0 ? 1 : mask(i);
    return is_unseen(map(i)) || is_unseen(weight) ? 0.0 : weight;
  };
  auto const area = QUADRIGA_LAMBDA(Index i) {
    return factor(i) == 0 ? 0.0 : areas.size() == 0 ? 1.0 : areas(i / row_size);
  };

  auto const unseen_pixels = static_cast<Index>(total(QUADRIGA_LAMBDA(Index i) { return factor(i) == 0 ? 1.0 : 0.0; }));
  double monopole = 0;
  if (options_.remove_monopole) {
    double const seen = total(area);
    if (seen > 0) monopole = total(QUADRIGA_LAMBDA(Index i) { return factor(i) == 0 ? 0.0 : area(i) * map(i); }) / seen;
  }
  Kokkos::parallel_for(
      "quadriga::sphere::clean_pixels"_label, range(exec, length(map)),
      QUADRIGA_LAMBDA(Index i) { clean(i) = factor(i) == 0 ? 0 : factor(i) * (map(i) - monopole); });
  return {unseen_pixels, monopole};
}

}  // namespace quadriga::sphere
