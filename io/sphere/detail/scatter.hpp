#pragma once

#include <array>
#include <functional>
#include <span>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::io::detail {

/// A pixel on its way to place `at` in the part of `rank`.
struct RoutedPixel {
  Index rank, at;
  std::array<double, 3> values;  ///< Of its components.
};

/// Stores pixels that have arrived, no two for one place, in `components` equal parts of `maps`.
void place_pixels(std::span<RoutedPixel const> pixels, Index components, std::span<double> maps);

/// Sends this rank's `count` pixels to their ranks, in rounds of bounded size. make(first, pixels) fills in those from
/// `first` on, and take(pixels) gets those that arrive. Either may throw. Collective.
void scatter(Context const& context, Index count, std::function<void(Index, std::span<RoutedPixel>)> const& make,
             std::function<void(std::span<RoutedPixel const>)> const& take);

}  // namespace quadriga::io::detail
