#include "quadriga/core/comm/fingerprint.hpp"

#include <bit>
#include <iomanip>
#include <sstream>

#include "quadriga/core/device/bits.hpp"
#include "quadriga/core/device/reduce.hpp"

namespace quadriga {
namespace {

/// Each element is mixed with its global index, and a sum modulo 2^64 does not depend on order.
template <class Bits>
std::uint64_t hash_after(std::uint64_t before, Context const& context, Index count, Bits const& bits) {
  Index const first = context.comm().partition(count).first(context.rank());
  auto const own = device::sum_over<std::uint64_t>(
      context.exec(), "quadriga::comm::fingerprint"_label, count,
      KOKKOS_LAMBDA(Index i) { return device::hash(bits(i) ^ device::split_mix(before, first + i)); });
  return device::hash(before + 1) + context.comm().all_reduce(own, Reduce::sum);
}

template <class T>
struct BitsOfItem {
  T const* elements;
  KOKKOS_INLINE_FUNCTION std::uint64_t operator()(Index i) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<std::uint64_t>(elements[i]);
    } else {
      return std::bit_cast<std::uint64_t>(elements[i]);
    }
  }
};

struct LengthOfRow {
  Index const* offsets;
  KOKKOS_INLINE_FUNCTION std::uint64_t operator()(Index i) const { return offsets[i + 1] - offsets[i]; }
};

}  // namespace

void Fingerprint::add(ConstVector<double> const& share) {
  hash_ = hash_after(hash_, *context_, length(share), BitsOfItem<double>{share.data()});
}

void Fingerprint::add(ConstVector<Index> const& share) {
  hash_ = hash_after(hash_, *context_, length(share), BitsOfItem<Index>{share.data()});
}

void Fingerprint::add(ConstVector<std::int32_t> const& share) {
  hash_ = hash_after(hash_, *context_, length(share), BitsOfItem<std::int32_t>{share.data()});
}

void Fingerprint::add_lengths(ConstVector<Index> const& offsets) {
  hash_ = hash_after(hash_, *context_, length(offsets) - 1, LengthOfRow{offsets.data()});
}

std::string Fingerprint::text() const {
  std::ostringstream digits;
  digits << std::hex << std::setw(16) << std::setfill('0') << hash_;
  return digits.str();
}

}  // namespace quadriga
