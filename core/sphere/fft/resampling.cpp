// Continued through the poles with the sign (-1)^(m+s), the phases of an order are a trigonometric polynomial F(theta)
// that the rings sample round a great circle, and so is the function Y(theta) of each degree. An analysis is the
// integral of F |sin| Y. Only the waves of F |sin| up to lmax count in it, and the rings integrate those times Y
// exactly. This finds them by interpolating F to a finer circle, on which the product does not alias.
#include "quadriga/core/sphere/fft/resampling.hpp"

#include <algorithm>
#include <numbers>
#include <vector>

#include "quadriga/core/device/launch.hpp"

namespace quadriga::sphere::detail {
namespace {

/// The highest wave of |sin| that takes one of the rings' waves to one that counts.
int highest_wave(Resampling::Shape const& shape) { return shape.coarse / 2 + shape.lmax; }

Resampling::Shape shape_of(Exec const& exec, Grid const& grid, LocalBand const& share) {
  Resampling::Shape shape{static_cast<int>(grid.rings()),  static_cast<int>(grid.half_steps(0)),
                          static_cast<int>(grid.circle()), 4,
                          static_cast<int>(share.lmax()),  1};
  int const least = 2 * highest_wave(shape) + 1;
  while (shape.fine < least) shape.fine *= 2;
  if (shape.fine / 4 * 3 >= least) shape.fine = shape.fine / 4 * 3;
  Index const orders = std::max<Index>(share.orders(), 1);
  shape.count = ceil_div(orders, ceil_div(orders, fft_batch_count(exec, shape.fine)));
  return shape;
}

/// The waves of |sin| as seen from the first ring, with the factors of the integral and of the four FFTs.
std::vector<Complex> sine_waves(Resampling::Shape const& shape, Index nphi) {
  double const coarse = shape.coarse, factor = 4 * std::numbers::pi / (coarse * coarse * shape.fine * double(nphi));
  std::vector<Complex> waves(shape.fine);
  for (Index q = 0; q <= highest_wave(shape); q += 2) {
    waves[q] = factor / static_cast<double>(1 - q * q) * half_turns(q * shape.offset, shape.coarse);
    waves[(shape.fine - q) % shape.fine] = conj(waves[q]);
  }
  return waves;
}

}  // namespace

Resampling::Resampling(Exec const& exec, FftLibrary const& library, Grid const& grid, LocalBand const& share,
                       std::span<int const> rows)
    : exec_(exec),
      share_(share),
      shape_(shape_of(exec, grid, share)),
      coarse_(library.complex(exec, {shape_.coarse, shape_.count})),
      fine_(library.complex(exec, {shape_.fine, shape_.count})),
      rows_(to_device(exec, "quadriga::sphere::ring_rows", rows)),
      samples_(zeros<Complex>(exec, "quadriga::sphere::circle_samples", shape_.count * shape_.fine)),
      waves_(zeros<Complex>(exec, "quadriga::sphere::circle_waves", length(samples_))) {
  std::vector<Complex> const waves = sine_waves(shape_, grid.nphi());
  copy(exec, waves_, waves);
  fine_->backward(waves_.data(), samples_.data());
  std::vector<double> weights;
  for (Complex const& sample : to_host(exec, slice(samples_, 0, shape_.fine))) weights.push_back(sample.real());
  weights_ = to_device(exec, "quadriga::sphere::circle_weights", weights);
}

double Resampling::bytes(Exec const& exec, Grid const& grid, LocalBand const& share) {
  constexpr double arrays = 6;  // Two, and what the FFTs take for an awkward length.
  Shape const shape = shape_of(exec, grid, share);
  return arrays * static_cast<double>(shape.count * shape.fine) * sizeof(Complex);
}

void Resampling::apply(OrderPhases const& phases, int fields, Index spin) const {
  LocalBand const share = share_;
  Shape const shape = shape_;
  Index const coarse = shape.coarse, fine = shape.fine, row_stride = phases.row_stride;
  int const* const rows = rows_.data();
  double const* const weights = weights_.data();
  Complex *const samples = samples_.data(), *const waves = waves_.data();
  for (int field = 0; field < fields; ++field) {
    for (Index first = 0; first < share.orders(); first += shape.count) {
      Index const count = std::min(shape.count, share.orders() - first);
      Complex* const columns = phases.data + field * phases.field_stride + first;
      device::for_each_cell(
          exec_, "quadriga::sphere::continue_phases"_label, shape.count, coarse, QUADRIGA_LAMBDA(Index i, int j) {
            bool const odd = (share.order(first + i) + spin) % 2 == 1, beyond = j >= shape.rings;
            bool const vanishes = i >= count || (odd && (2 * j + shape.offset) % shape.coarse == 0);
            Index const row = rows[beyond ? coarse - shape.offset - j : j];
            samples[i * coarse + j] =
                vanishes ? Complex(0) : (odd && beyond ? -1.0 : 1.0) * columns[row * row_stride + i];
          });
      coarse_->forward(samples, waves);
      device::for_each_cell(
          exec_, "quadriga::sphere::pad_waves"_label, shape.count, fine, QUADRIGA_LAMBDA(Index i, int k) {
            Index const size = 2 * k < fine ? k : fine - k;
            double const part = 2 * size < coarse ? 1 : 0.5;  // The highest wave stands for both of its signs.
            samples[i * fine + k] =
                2 * size > coarse ? Complex(0) : part * waves[i * coarse + (size == k ? k : coarse - size)];
          });
      fine_->backward(samples, waves);
      device::for_each_cell(
          exec_, "quadriga::sphere::weigh_circle"_label, shape.count, fine,
          QUADRIGA_LAMBDA(Index i, int j) { waves[i * fine + j] *= weights[j]; });
      fine_->forward(waves, samples);
      device::for_each_cell(
          exec_, "quadriga::sphere::cut_waves"_label, shape.count, coarse, QUADRIGA_LAMBDA(Index i, int k) {
            Index const size = 2 * k < coarse ? k : coarse - k;
            waves[i * coarse + k] = size > shape.lmax ? Complex(0) : samples[i * fine + (size == k ? k : fine - size)];
          });
      coarse_->backward(waves, samples);
      device::for_each_cell(
          exec_, "quadriga::sphere::restore_phases"_label, shape.rings, count, QUADRIGA_LAMBDA(int j, Index i) {
            Complex const value = ((2 * j + shape.offset) % shape.coarse == 0 ? 1.0 : 2.0) * samples[i * coarse + j];
            columns[rows[j] * row_stride + i] = share.order(first + i) == 0 ? Complex(value.real()) : value;
          });
    }
  }
}

}  // namespace quadriga::sphere::detail
