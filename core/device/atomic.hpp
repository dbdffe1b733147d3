// Atomic operations on 32-bit and 64-bit integers, and additions to float and double. Each returns what was there.
//
// On a GPU each is one instruction. Kokkos's own are so only for some types, which differ between its versions, and
// are otherwise a loop of compare-and-swap that is hundreds of times slower on a busy counter. So kernels use these.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quadriga/core/device/backends/select.hpp"

namespace quadriga::device {

using Counter = std::uint64_t;

namespace detail {

template <class T>
using AtomicWord = std::conditional_t<std::is_integral_v<T> && sizeof(T) == 8, backend::Word64, T>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION AtomicWord<T>* word_at(T* place) {
  return reinterpret_cast<AtomicWord<T>*>(place);
}

}  // namespace detail

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T atomic_add(T* place, std::type_identity_t<T> value) {
  return static_cast<T>(backend::fetch_add(detail::word_at(place), detail::AtomicWord<T>(value)));
}

/// In these two, 64-bit numbers must not be negative.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T atomic_min(T* place, std::type_identity_t<T> value) {
  return static_cast<T>(backend::fetch_min(detail::word_at(place), detail::AtomicWord<T>(value)));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T atomic_max(T* place, std::type_identity_t<T> value) {
  return static_cast<T>(backend::fetch_max(detail::word_at(place), detail::AtomicWord<T>(value)));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T atomic_or(T* place, std::type_identity_t<T> value) {
  return static_cast<T>(backend::fetch_or(detail::word_at(place), detail::AtomicWord<T>(value)));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T atomic_exchange(T* place, std::type_identity_t<T> value) {
  return static_cast<T>(backend::exchange(detail::word_at(place), detail::AtomicWord<T>(value)));
}

/// Stores `value` if `expected` is there.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T atomic_compare_exchange(T* place, std::type_identity_t<T> expected,
                                                      std::type_identity_t<T> value) {
  using Word = detail::AtomicWord<T>;
  return static_cast<T>(backend::compare_exchange(detail::word_at(place), Word(expected), Word(value)));
}

/// Adds one to a counter that very many threads use.
KOKKOS_FORCEINLINE_FUNCTION Index atomic_increment(Counter* counter) {
  return static_cast<Index>(backend::fetch_increment(detail::word_at(counter)));
}

/// Sets bit `index` of a bitmap, and returns whether it was clear.
KOKKOS_INLINE_FUNCTION bool set_bit(std::uint32_t* words, std::int32_t index) {
  std::uint32_t const bit = 1U << (index & 31);
  return (atomic_or(&words[index >> 5], bit) & bit) == 0;
}

/// These two are atomic only among the threads of one block, and so cost nothing on a CPU.
template <class T>
KOKKOS_INLINE_FUNCTION T block_add(T* place, T value) {
  if (!runs_on_host) return atomic_add(place, value);
  return (*place += value) - value;
}

template <class T>
KOKKOS_INLINE_FUNCTION T block_compare_exchange(T* place, T expected, T value) {
  if (!runs_on_host) return atomic_compare_exchange(place, expected, value);
  T const found = *place;
  if (found == expected) *place = value;
  return found;
}

/// Reads what other blocks are changing, past any cache of this one.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_fresh(T const* place) {
  return backend::load_fresh(place);
}

}  // namespace quadriga::device
