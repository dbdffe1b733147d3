// Small parts that the kernels of many rooms share.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "quadriga/core/runtime/vector.hpp"

namespace quadriga::sparse::detail {

/// The finaliser of SplitMix64 (Steele, Lea and Flood, OOPSLA 2014): a bijection that mixes all bits.
KOKKOS_INLINE_FUNCTION std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// Element `index` of the SplitMix64 sequence that starts from `key`.
KOKKOS_INLINE_FUNCTION std::uint64_t draw(std::uint64_t key, std::uint64_t index) {
  return mix(key + (index + 1) * 0x9e3779b97f4a7c15);
}

template <class T>
KOKKOS_INLINE_FUNCTION T lesser(T a, T b) {
  return b < a ? b : a;
}

/// The same bytes as another type. Doubles that are not negative keep their order as integers.
template <class To, class From>
KOKKOS_INLINE_FUNCTION To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof(To));
  return to;
}

/// The place of the last of `count` ascending elements that is at most `value`, or 0 if none is.
template <class T, class Count>
KOKKOS_INLINE_FUNCTION Count last_at_most(T const* elements, Count count, T value) {
  Count low = 0;
  while (count > 1) {
    Count const half = count / 2;
    if (elements[low + half] <= value) low += half;
    count -= half;
  }
  return low;
}

/// A new array whose element i is element(i).
template <class T, class Element>
Vector<T> tabulate(Exec const& exec, std::string const& label, Index count, Element const& element) {
  auto elements = allocate<T>(label, count);
  Kokkos::parallel_for(
      label, range(exec, count), KOKKOS_LAMBDA(Index i) { elements(i) = static_cast<T>(element(i)); });
  return elements;
}

/// A named functor, so that a term may be a QUADRIGA_LAMBDA.
template <class Sum, class Term>
struct AddTerm {
  KOKKOS_INLINE_FUNCTION void operator()(Index i, Sum& sum) const { sum += term(i); }
  Term term;
};

/// This rank's sum of term(i) over [0, count). Waits for the device.
template <class Sum = Index, class Term>
Sum sum_over(Exec const& exec, std::string const& label, Index count, Term const& term) {
  Sum total = 0;
  Kokkos::parallel_reduce(label, range(exec, count), AddTerm<Sum, Term>{term}, total);
  return total;
}

/// This rank's largest term(i) over [0, count), or the lowest Index if there is none. Waits for the device.
template <class Term>
Index max_over(Exec const& exec, std::string const& label, Index count, Term const& term) {
  Index largest = Kokkos::reduction_identity<Index>::max();
  if (count == 0) return largest;
  Kokkos::parallel_reduce(
      label, range(exec, count),
      KOKKOS_LAMBDA(Index i, Index & most) {
        Index const value = term(i);
        if (value > most) most = value;
      },
      Kokkos::Max<Index>(largest));
  return largest;
}

/// The first `count` elements of a workspace, which grows if it has to.
template <class T>
Vector<T> room(Vector<T>& workspace, std::string const& label, Index count) {
  grow(workspace, label, count);
  return slice(workspace, 0, count);
}

}  // namespace quadriga::sparse::detail
