#include "quadriga/core/sphere/legendre/legendre_stage.hpp"

#include <cmath>

namespace quadriga::sphere::detail {
namespace {

/// Which pairs take which series. A series with no pairs has no orders.
struct Split {
  explicit Split(LegendreStage::Shape const& shape)
      : legendre{Series::Kind::legendre, shape.band, shape.share, shape.spin, 0},
        wigner{Series::Kind::wigner, shape.band, shape.share, shape.spin, 0} {
    constexpr double most_magnified = 16;
    for (Latitude const& at : shape.latitudes) {
      double const divisor = std::pow(static_cast<double>(at.sin), static_cast<double>(shape.spin));
      if (shape.spin > highest_lowered_spin || most_magnified * divisor < 1) ++polar_pairs;
    }
    if (polar_pairs < std::ssize(shape.latitudes)) legendre.orders = shape.columns;
    int const highest = polar_pairs == 0 ? -1 : reach(shape.band, shape.spin, shape.latitudes[polar_pairs - 1]);
    while (wigner.orders < shape.share.orders() && shape.share.order(wigner.orders) <= highest) ++wigner.orders;
  }

  Series legendre, wigner;
  Index polar_pairs = 0;
};

}  // namespace

LegendreStage::LegendreStage(Exec const& exec, LegendreKernels const& kernels, Shape const& shape)
    : exec_(exec),
      kernels_(kernels),
      spin_(shape.spin),
      coefficients_(shape.share.size()),
      columns_(shape.columns),
      pairs_(std::ssize(shape.latitudes)) {
  Split const split(shape);
  polar_pairs_ = split.polar_pairs;
  if (split.legendre.orders > 0) {
    legendre_.emplace(exec, split.legendre, shape.latitudes.subspan(polar_pairs_), kernels.group);
  }
  if (split.wigner.orders > 0) wigner_.emplace(exec, split.wigner, shape.latitudes.first(polar_pairs_), kernels.group);
  if (spin_ > 0) terms_.emplace(exec, split.legendre, split.wigner, shape.batch);
}

double LegendreStage::bytes(Shape const& shape) {
  Split const split(shape);
  return Recurrence::bytes(split.legendre, std::ssize(shape.latitudes) - split.polar_pairs) +
         Recurrence::bytes(split.wigner, split.polar_pairs) +
         (shape.spin > 0 ? SpinTerms::bytes(split.legendre, split.wigner, shape.batch) : 0);
}

OrderPhases LegendreStage::near_poles(OrderPhases phases) const {
  phases.rows += pairs_ - polar_pairs_;
  if (phases.weights != nullptr) phases.weights += pairs_ - polar_pairs_;
  return phases;
}

void LegendreStage::to_phases(Entries<Complex const> const& alm, OrderPhases const& phases) const {
  if (!terms_) {
    if (legendre_) kernels_.synthesize(exec_, legendre_->tables(), {alm.data, alm.stride, alm.count}, phases);
    return;
  }
  terms_->set(alm);
  if (legendre_) kernels_.synthesize(exec_, legendre_->tables(), terms_->legendre<Complex const>(alm.count), phases);
  if (wigner_)
    kernels_.synthesize(exec_, wigner_->tables(), terms_->wigner<Complex const>(alm.count), near_poles(phases));
  terms_->unmix(near_poles(phases), polar_pairs_, columns_, alm.count);
}

void LegendreStage::from_phases(OrderPhases const& phases, Entries<Complex> const& alm, bool add) const {
  if (!terms_) {
    int const run = alm.stride == coefficients_ ? alm.count : 1;
    for (int entry = 0; entry < alm.count && !add; entry += run) {
      zero(exec_, Vector<Complex>(alm.data + entry * alm.stride, run * coefficients_));
    }
    if (legendre_) kernels_.accumulate(exec_, legendre_->tables(), phases, {alm.data, alm.stride, alm.count});
    return;
  }
  terms_->clear(alm.count);
  terms_->mix(near_poles(phases), polar_pairs_, alm.count);
  if (wigner_) kernels_.accumulate(exec_, wigner_->tables(), near_poles(phases), terms_->wigner<Complex>(alm.count));
  if (legendre_) kernels_.accumulate(exec_, legendre_->tables(), phases, terms_->legendre<Complex>(alm.count));
  terms_->get(alm, add);
}

}  // namespace quadriga::sphere::detail
