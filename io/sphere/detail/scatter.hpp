#pragma once

#include <functional>
#include <span>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::io::detail {

/// A pixel on its way to place `at` in the part of `rank`.
struct RoutedPixel {
  Index rank, at;
  double value;
};

/// Sends this rank's `count` pixels to their ranks, in rounds of bounded size. make(first, pixels) fills in those from
/// `first` on, and take(pixels) gets those that arrive. Either may throw. Collective.
void scatter(Context const& context, Index count, std::function<void(Index, std::span<RoutedPixel>)> const& make,
             std::function<void(std::span<RoutedPixel const>)> const& take);

}  // namespace quadriga::io::detail
