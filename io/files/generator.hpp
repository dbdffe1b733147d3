#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::io {

/// An input that is made and not read. It is named gen:KIND:SIZE or gen:KIND, in any letter case.
struct Generator {
  std::string kind;  ///< In lower case.
  std::optional<Index> size;

  [[nodiscard]] static bool is_named_by(std::string_view input);

  /// `forms` are those that the program has, as "grid:N" or "random". Throws InputError, listing them, unless the
  /// input is one of them with a whole number for its size.
  [[nodiscard]] static Generator parse(std::string_view input, std::initializer_list<std::string_view> forms);
};

}  // namespace quadriga::io
