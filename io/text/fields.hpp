#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/index.hpp"

namespace quadriga::io {

/// What is wrong with one line. TextFile adds the file and the line number.
class LineError : public InputError {
 public:
  using InputError::InputError;
};

/// A number as people write it: with a leading plus, or an exponent in E or D. Gives NaN and infinities too.
[[nodiscard]] std::optional<double> parse_real(std::string_view text);

/// A whole number that fits 64 bits, also when it is written as 12.0 or 1.2e1 (then up to 2^53).
[[nodiscard]] std::optional<Index> parse_integer(std::string_view text);

/// `text` in quotes for a message: shortened, and with all but printable ASCII escaped.
[[nodiscard]] std::string quote(std::string_view text);

[[nodiscard]] std::string lower_case(std::string_view text);

/// The fields of one line, which are separated by blanks and tabs, by commas, or by semicolons, and may be quoted.
/// A line that mixes these separators is refused, since that is how decimal commas look. All errors are LineErrors.
class Fields {
 public:
  explicit Fields(std::string_view line);

  /// Whether no field is left. Trailing separators are not fields, nor is a comment, which starts with # or %.
  [[nodiscard]] bool empty() const { return rest_.empty(); }

  /// Whether the whole line is a comment.
  [[nodiscard]] bool is_comment() const { return is_comment_; }

  /// The next field. `what` names it in an error, as in "a row index".
  std::string_view text(std::string_view what);
  Index integer(std::string_view what);
  /// Refuses NaN and infinities.
  double real(std::string_view what);

  /// Throws if a field is left. `expected` says what a line holds, as in "row, column and value".
  void finish(std::string_view expected) const;

 private:
  void skip_separator();

  std::string_view rest_;
  char separator_ = 0;
  bool is_comment_ = false;
};

}  // namespace quadriga::io
