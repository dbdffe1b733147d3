#include "quadriga/io/sphere/detail/map_source.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace quadriga::io::detail {

RunReader run_by_run(std::function<void(Index, Index, Index, std::span<double>)> read) {
  return [read = std::move(read)](Index entry, Index components, std::span<ItemRun const> runs,
                                  std::span<double> values) {
    bool infinite = false;
    for (Index c = 0; c < components; ++c) {
      for (ItemRun const& run : runs) {
        std::span<double> const items = values.subspan(c * (std::ssize(values) / components) + run.place, run.count);
        read(entry, c, run.first, items);
        infinite = infinite || has_infinity(items);
      }
    }
    return infinite;
  };
}

// Without their sign, the bits of doubles ascend with their size. Adding to them needs no branch, and runs as a vector.
bool has_extremes(std::span<double const> values) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63, to_carry = sign - std::bit_cast<std::uint64_t>(1e30);
  std::uint64_t carries = 0;
  for (double const value : values) carries |= (std::bit_cast<std::uint64_t>(value) & ~sign) + to_carry;
  return (carries & sign) != 0;
}

bool has_infinity(std::span<double const> values) {
  return has_extremes(values) && std::ranges::any_of(values, [](double value) { return std::isinf(value); });
}

}  // namespace quadriga::io::detail
