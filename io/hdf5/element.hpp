#pragma once

#include <cstdint>
#include <type_traits>

namespace quadriga::io {

/// The kinds of number that datasets are read as and written from. Complex numbers are stored as the compound {r, i}.
enum class Element { int32, int64, float32, float64, complex128 };

template <class T>
constexpr Element element_of() {
  if constexpr (std::is_same_v<T, std::int32_t>) {
    return Element::int32;
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return Element::int64;
  } else if constexpr (std::is_same_v<T, float>) {
    return Element::float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return Element::float64;
  } else {
    static_assert(std::is_same_v<typename T::value_type, double> && sizeof(T) == 16, "not a complex double");
    return Element::complex128;
  }
}

}  // namespace quadriga::io
