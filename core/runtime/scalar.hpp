// Real and complex numbers in single and double precision, treated alike.
#pragma once

#include <concepts>

#include "quadriga/core/runtime/vector.hpp"

namespace quadriga {

using ComplexSingle = Kokkos::complex<float>;
using ComplexDouble = Kokkos::complex<double>;

template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, ComplexSingle> ||
    std::same_as<T, ComplexDouble>;

template <class T>
inline constexpr bool is_complex = !std::is_floating_point_v<T>;

/// How many real numbers make one T.
template <class T>
inline constexpr int parts = is_complex<T> ? 2 : 1;

/// The type of T's real part.
template <class T>
using RealOf = std::conditional_t<sizeof(T) == sizeof(float) * parts<T>, float, double>;

/// T in double precision, and in single.
template <class T>
using Wide = std::conditional_t<is_complex<T>, ComplexDouble, double>;
template <class T>
using Narrow = std::conditional_t<is_complex<T>, ComplexSingle, float>;

template <class T>
KOKKOS_INLINE_FUNCTION T conjugate(T const& z) {
  if constexpr (is_complex<T>) {
    return T(z.real(), -z.imag());
  } else {
    return z;
  }
}

template <class T>
KOKKOS_INLINE_FUNCTION double magnitude(T const& z) {
  if constexpr (is_complex<T>) {
    return math::hypot(double(z.real()), double(z.imag()));
  } else {
    return math::fabs(double(z));
  }
}

template <class T>
KOKKOS_INLINE_FUNCTION double squared_magnitude(T const& z) {
  if constexpr (is_complex<T>) {
    return double(z.real()) * z.real() + double(z.imag()) * z.imag();
  } else {
    return double(z) * z;
  }
}

/// The memory of `vector` as elements of another type, such as the real and imaginary parts of complex ones.
/// The result does not keep that memory alive.
template <class To, class From>
Vector<To> viewed_as(Vector<From> const& vector) {
  return Vector<To>(reinterpret_cast<To*>(vector.data()), vector.size() * sizeof(From) / sizeof(To));
}

/// Sets each element of `to` to that of `from`, widened or rounded. Asynchronous.
template <class To, class From>
void convert(Exec const& exec, Vector<To> const& to, Vector<From> const& from) {
  Kokkos::parallel_for(
      "quadriga::runtime::convert"_label, range(exec, length(to)), QUADRIGA_LAMBDA(Index i) { to(i) = To(from(i)); });
}

/// `from` itself if its elements are of type To, or else a copy that is.
template <class To, class From>
Vector<To> converted(Exec const& exec, Vector<From> const& from) {
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else {
    auto to = allocate<To>("quadriga::runtime::converted"_label, length(from));
    convert(exec, to, from);
    exec.fence();
    return to;
  }
}

}  // namespace quadriga

/// For explicit instantiations: applies a macro to each Scalar.
#define QUADRIGA_EACH_SCALAR(MACRO) MACRO(float) MACRO(double) MACRO(ComplexSingle) MACRO(ComplexDouble)
