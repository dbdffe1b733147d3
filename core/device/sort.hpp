// Stable radix sorts of one rank's 64-bit keys.
#pragma once

#include <cstdint>
#include <utility>

#include "quadriga/core/device/workspace.hpp"

namespace quadriga::device {

namespace detail {

/// The bytes of any 8-byte value, so that one kernel moves values of every type.
struct alignas(8) Payload {
  unsigned char bytes[8];
};

/// An array and a spare one of the same size. A sort moves the elements from one to the other and back.
template <class T>
struct Buffers {
  T* elements = nullptr;
  T* spare = nullptr;
};

template <class Key>
Buffers<std::uint64_t> key_buffers(Vector<Key> const& keys, Vector<Key> const& spare) {
  static_assert(std::is_same_v<std::make_unsigned_t<Key>, std::uint64_t>);
  return {reinterpret_cast<std::uint64_t*>(keys.data()), reinterpret_cast<std::uint64_t*>(spare.data())};
}

/// Returns whether the result is in the spare arrays. `values` may be null. Waits for the device.
bool radix_sort(Exec const& exec, Buffers<std::uint64_t> keys, Buffers<Payload> values, Index count, int bits,
                Workspace& workspace);

}  // namespace detail

/// The number of bits that hold every value from 0 to `largest`.
constexpr int bits_for(std::uint64_t largest) {
  int bits = 0;
  for (; largest != 0; largest >>= 1) ++bits;
  return bits;
}

/// Sorts `keys` by their lowest `bits` bits; keys that agree in those keep their order. Key is std::uint64_t or Index.
/// `spare` is as long, and the two views may be exchanged. Waits for the device.
template <class Key>
void sort_keys(Exec const& exec, Vector<Key>& keys, int bits, Vector<Key>& spare, Workspace& workspace) {
  if (length(keys) < 2 || bits == 0) return;
  if (detail::radix_sort(exec, detail::key_buffers(keys, spare), {}, length(keys), bits, workspace))
    std::swap(keys, spare);
}

/// The same with memory of its own. `keys` may end up as a new view: other views of the old one are then stale.
template <class Key>
void sort_keys(Exec const& exec, Vector<Key>& keys, int bits) {
  auto spare = allocate<Key>("quadriga::device::sorted_keys"_label, length(keys));
  Workspace workspace;
  sort_keys(exec, keys, bits, spare, workspace);
}

/// The same, and each value moves with its key. V is any plain type of 8 bytes, such as double or Index.
template <class Key, class V>
void sort_pairs(Exec const& exec, Vector<Key>& keys, Vector<V>& values, int bits) {
  using detail::Payload;
  static_assert(sizeof(V) == sizeof(Payload) && std::is_trivially_copyable_v<V>);
  if (length(keys) < 2 || bits == 0) return;
  auto spare_keys = allocate<Key>("quadriga::device::sorted_keys"_label, length(keys));
  auto spare_values = allocate<V>("quadriga::device::sorted_values"_label, length(keys));
  detail::Buffers<Payload> const payloads{reinterpret_cast<Payload*>(values.data()),
                                          reinterpret_cast<Payload*>(spare_values.data())};
  Workspace workspace;
  if (detail::radix_sort(exec, detail::key_buffers(keys, spare_keys), payloads, length(keys), bits, workspace)) {
    keys = spare_keys;
    values = spare_values;
  }
}

}  // namespace quadriga::device
