#pragma once

#include <string>

#include "quadriga/io/sphere/settings.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io::detail {

inline char const* name_of(Ordering ordering) { return ordering == Ordering::ring ? "RING" : "NESTED"; }

inline Ordering parse_ordering(std::string const& text) {
  std::string const lower = lower_case(text);
  if (lower == "ring") return Ordering::ring;
  if (lower == "nested" || lower == "nest") return Ordering::nested;
  throw InputError("the ordering " + quote(text) + " is neither RING nor NESTED");
}

}  // namespace quadriga::io::detail
