#include "quadriga/core/sphere/analysis.hpp"

#include <cmath>
#include <string>

#include "quadriga/core/sphere/detail/cells.hpp"

namespace quadriga::sphere {
namespace {

bool iterates(Grid const& grid) { return grid.kind() == Grid::Kind::healpix; }

/// y = a x + b y. Asynchronous.
template <class T>
void combine(Exec const& exec, double a, std::type_identity_t<ConstVector<T>> const& x, double b, Vector<T> const& y) {
  Kokkos::parallel_for(
      "quadriga::sphere::combine"_label, range(exec, length(y)),
      QUADRIGA_LAMBDA(Index i) { y(i) = a * x(i) + b * y(i); });
}

double norm(Context const& context, ConstVector<double> const& map) {
  double const squares = detail::sum_of(
      "quadriga::sphere::sum_squares"_label, context.exec(), length(map),
      QUADRIGA_LAMBDA(Index i) { return map(i) * map(i); });
  return std::sqrt(context.comm().all_reduce(squares, Reduce::sum));
}

/// The inner product of the two fields, in which an order above 0 also stands for its negative.
double inner_product(Transform const& transform, ConstVector<Complex> const& x, ConstVector<Complex> const& y) {
  Context const& context = transform.context();
  Index const zonal = context.rank() == 0 ? transform.band().lmax() + 1 : 0;
  double const own = detail::sum_of(
      "quadriga::sphere::inner_product"_label, context.exec(), length(x), QUADRIGA_LAMBDA(Index i) {
        double const real = x(i).real() * y(i).real();
        return i < zonal ? real : 2 * (real + x(i).imag() * y(i).imag());
      });
  return context.comm().all_reduce(own, Reduce::sum);
}

std::vector<double> pair_weights(Grid const& grid, std::vector<double> const& factors) {
  if (!factors.empty() && std::ssize(factors) != grid.pairs()) {
    throw InputError("there are " + std::to_string(factors.size()) + " ring weights, but " + grid.name() + " has " +
                     std::to_string(grid.pairs()) + " rings from pole to equator");
  }
  std::vector<double> weights;
  for (Latitude const& latitude : grid.latitudes()) {
    double const factor = factors.empty() ? 1 : factors[weights.size()];
    if (!std::isfinite(factor) || factor <= 0) {
      throw InputError("the weight of ring " + std::to_string(weights.size() + 1) + " is not a positive number");
    }
    weights.push_back(factor * latitude.weight);
  }
  return weights;
}

}  // namespace

void Analysis::require_analysable(Grid const& grid, Band const& band) {
  if (iterates(grid) || (band.lmax() < grid.rings() && 2 * band.mmax() < grid.nphi())) return;
  throw InputError(grid.name() + " determines coefficients up to lmax " + std::to_string(grid.rings() - 1) +
                   " and mmax " + std::to_string((grid.nphi() - 1) / 2) + ", but lmax is " +
                   std::to_string(band.lmax()) + " and mmax is " + std::to_string(band.mmax()));
}

MemoryNeed Analysis::memory_need(Context const& context, Grid const& grid, Band const& band,
                                 AnalysisOptions const& options) {
  Index const pixels = GridShare(grid, context.rank(), context.ranks()).size();
  Index const coefficients = BandShare(band, context.rank(), context.ranks()).size();
  Index const doubles = pixels + (options.converge && iterates(grid) ? 6 * coefficients : 0);
  return {.device = static_cast<double>(doubles) * sizeof(double)};
}

Analysis::Analysis(Transform& transform, AnalysisOptions options)
    : transform_(&transform),
      options_(std::move(options)),
      weights_(pair_weights(transform.grid(), options_.ring_weights)) {
  Context const& context = transform.context();
  require_analysable(transform.grid(), transform.band());
  require_memory(context, memory_need(context, transform.grid(), transform.band(), options_),
                 "an analysis on " + transform.grid().name());
  if (!iterates(transform.grid())) options_ = {.iterations = 0};
  context.comm().agree([&] {
    Index const coefficients = options_.converge ? transform.band_share().size() : 0;
    weights_from_equator_ =
        to_device(context.exec(), "quadriga::sphere::weights", std::vector(weights_.rbegin(), weights_.rend()));
    scratch_map_ = zeros<double>(context.exec(), "quadriga::sphere::residual_map", transform.grid_share().size());
    gradient_ = zeros<Complex>(context.exec(), "quadriga::sphere::gradient", coefficients);
    direction_ = allocate<Complex>("quadriga::sphere::direction", coefficients);
    image_ = allocate<Complex>("quadriga::sphere::image", coefficients);
  });
  // Kokkos takes the scratch memory of a reduction on first use.
  norm(context, scratch_map_);
  inner_product(transform, gradient_, gradient_);
}

void Analysis::quadrature(ConstVector<double> const& map, Vector<Complex> const& alm) {
  zero(transform_->context().exec(), alm);
  transform_->accumulate(map, weights_from_equator_.data(), alm);
}

AnalysisResult Analysis::run(ConstVector<double> const& map, Vector<Complex> const& alm, Progress const& progress) {
  if (options_.converge) return solve(map, alm, progress);
  quadrature(map, alm);
  for (Index step = 0; step < options_.iterations; ++step) {
    if (progress) progress(step, options_.iterations);
    transform_->synthesis(alm, scratch_map_);
    combine(transform_->context().exec(), 1, map, -1, scratch_map_);
    transform_->accumulate(scratch_map_, weights_from_equator_.data(), alm);
  }
  return {options_.iterations, true};
}

AnalysisResult Analysis::solve(ConstVector<double> const& map, Vector<Complex> const& alm, Progress const& progress) {
  Exec const& exec = transform_->context().exec();
  zero(exec, alm);
  quadrature(map, gradient_);
  copy(exec, direction_, gradient_);
  double squares = inner_product(*transform_, gradient_, gradient_);
  double const enough = options_.tolerance * options_.tolerance * squares;
  Index steps = 0;
  for (; squares > enough && steps < options_.iterations; ++steps) {
    if (progress) progress(steps, options_.iterations);
    transform_->synthesis(direction_, scratch_map_);
    quadrature(scratch_map_, image_);
    double const length = squares / inner_product(*transform_, direction_, image_);
    combine(exec, length, direction_, 1, alm);
    combine(exec, -length, image_, 1, gradient_);
    double const before = std::exchange(squares, inner_product(*transform_, gradient_, gradient_));
    combine(exec, 1, gradient_, squares / before, direction_);
  }
  return {steps, std::isfinite(squares) && squares <= enough};
}

double Analysis::residual(ConstVector<double> const& map, ConstVector<Complex> const& alm) {
  Context const& context = transform_->context();
  transform_->synthesis(alm, scratch_map_);
  combine(context.exec(), 1, map, -1, scratch_map_);
  double const whole = norm(context, map), left = norm(context, scratch_map_);
  return whole == 0 ? 0 : left / whole;
}

}  // namespace quadriga::sphere
