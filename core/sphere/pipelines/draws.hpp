// Visiting a rank's coefficients, and the random bits of each.
#pragma once

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/runtime/random.hpp"
#include "quadriga/core/sphere/fields.hpp"

namespace quadriga::sphere::detail {

/// Calls visit(entry, place in the part, l, m) for each mode of some entries. Asynchronous.
template <class Visit>
void for_each_mode(std::string const& label, Exec const& exec, LocalBand const& share, Index entries,
                   Visit const& visit) {
  int const orders = static_cast<int>(share.orders());
  device::for_each_cell(
      exec, label, entries * orders, share.lmax() + 1, QUADRIGA_LAMBDA(int row, Index degree) {
        Index const slot = row % orders, m = share.order(slot);
        if (degree < share.degrees(slot)) visit(row / orders, share.first(slot) + degree, m + degree, m);
      });
}

/// `index` numbers the modes or pixels of the whole field.
KOKKOS_INLINE_FUNCTION RandomBits field_bits(Draw draw, Index component, Index index) {
  return random_bits(draw.seed, index, draw.entry + (static_cast<std::uint64_t>(component) << 62));
}

/// A mode's draw does not depend on the band.
KOKKOS_INLINE_FUNCTION RandomBits mode_bits(Draw draw, Index component, Index l, Index m) {
  return field_bits(draw, component, l * (l + 1) / 2 + m);
}

}  // namespace quadriga::sphere::detail
