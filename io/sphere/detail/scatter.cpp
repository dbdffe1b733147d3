#include "quadriga/io/sphere/detail/scatter.hpp"

#include <algorithm>
#include <vector>

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/runtime/host_threads.hpp"

namespace quadriga::io::detail {
namespace {

std::vector<RoutedPixel> send(Context const& context, std::vector<RoutedPixel> const& pixels) {
  std::vector<Index> counts(context.ranks());
  for (RoutedPixel const& pixel : pixels) ++counts[pixel.rank];
  Partition const outgoing = Partition::from_counts(counts);
  std::vector<Index> next(outgoing.offsets().begin(), outgoing.offsets().end());
  std::vector<RoutedPixel> sorted(pixels.size());
  for (RoutedPixel const& pixel : pixels) sorted[next[pixel.rank]++] = pixel;
  return to_host(context.exec(), deliver(context, to_device(context.exec(), "quadriga::io::pixels", sorted), outgoing));
}

}  // namespace

void place_pixels(std::span<RoutedPixel const> pixels, Index components, std::span<double> maps) {
  Index const size = std::ssize(maps) / components;
  on_host_ranges(std::ssize(pixels), [&](IndexRange own) {
    for (RoutedPixel const& pixel : pixels.subspan(own.first, own.end - own.first)) {
      for (Index c = 0; c < components; ++c) maps[c * size + pixel.at] = pixel.values[c];
    }
  });
}

void scatter(Context const& context, Index count, std::function<void(Index, std::span<RoutedPixel>)> const& make,
             std::function<void(std::span<RoutedPixel const>)> const& take) {
  constexpr Index round_pixels = Index{1} << 15;
  Communicator const& comm = context.comm();
  Index const most = comm.all_reduce(count, Reduce::max);
  std::vector<RoutedPixel> pixels;
  for (Index first = 0; first < most; first += round_pixels) {
    comm.agree([&] {
      pixels.resize(std::clamp<Index>(count - first, 0, round_pixels));
      if (!pixels.empty()) make(first, pixels);
    });
    if (context.ranks() > 1) pixels = send(context, pixels);
    comm.agree([&] { take(pixels); });
  }
}

}  // namespace quadriga::io::detail
