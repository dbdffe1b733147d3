#pragma once

#include <string_view>
#include <vector>

namespace quadriga::optimize::detail {

struct Token {
  enum class Kind { number, name, quoted, symbol, end };

  Kind kind;
  std::string_view text;  ///< Without its quotes.
  int position;
  double number = 0;

  [[nodiscard]] bool is(std::string_view symbol) const { return kind == Kind::symbol && text == symbol; }
};

/// The last is the end. Throws InputError, with a caret, also if the text is too long.
[[nodiscard]] std::vector<Token> split_tokens(std::string_view text);

}  // namespace quadriga::optimize::detail
