#include "quadriga/io/plot/detail/scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace quadriga::io::detail {
namespace {

/// The least of 1, 2 or 5 times a power of ten that is at least `size`.
double round_step(double size) {
  double const power = std::pow(10.0, std::floor(std::log10(size)));
  for (double const factor : {1, 2, 5}) {
    if (factor * power >= size) return factor * power;
  }
  return 10 * power;
}

}  // namespace

Scale::Scale(Extent extent, bool logarithmic, bool whole, double room) : logarithmic_(logarithmic) {
  constexpr double most_steps = 8;
  if (logarithmic) extent = {std::log10(extent.low), std::log10(extent.high)};
  double const size = std::max(std::abs(extent.low), std::abs(extent.high));
  double least_step = extent.high / most_steps - extent.low / most_steps;  // The difference itself may overflow.
  if (!(least_step > std::max(1e-13 * size, 1e-300))) least_step = size > 1e-290 ? size / most_steps : 1;
  step_ = round_step(logarithmic || whole ? std::max(least_step, 1.0) : least_step);
  first_ = std::floor(extent.low / step_);
  last_ = std::ceil(extent.high / step_);
  room_ = logarithmic ? 0 : room / step_;
  if (first_ == last_) {
    first_ -= extent.low == 0 ? 0 : 1;
    last_ += 1;
  }
}

double Scale::place(double value) const {
  return ((logarithmic_ ? std::log10(value) : value) / step_ - first_ + room_) / (last_ - first_ + 2 * room_);
}

std::vector<Tick> Scale::ticks() const {
  int const steps = static_cast<int>(last_ - first_);
  int const digits = std::max(6, 2 + static_cast<int>(std::log10(std::max(std::abs(first_), std::abs(last_)))));
  std::vector<Tick> ticks;
  for (int i = 0; i <= steps; ++i) {
    double const value = (first_ + i) * step_ + 0.0;  // The sum turns -0 into 0.
    bool const as_power = logarithmic_ && (first_ * step_ < -3 || last_ * step_ > 4) && value != 0;
    ticks.push_back({(i + room_) / (steps + 2 * room_),
                     as_power ? fmt::format("1e{}", value)
                              : fmt::format("{:.{}g}", logarithmic_ ? std::pow(10.0, value) : value, digits)});
  }
  return ticks;
}

}  // namespace quadriga::io::detail
