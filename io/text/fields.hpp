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
/// Between commas or semicolons, a field that starts with a letter may hold blanks.
/// A line that mixes these separators is refused, since that is how decimal commas look. All errors are LineErrors.
class Fields {
 public:
  explicit Fields(std::string_view line) : rest_(line) {
    if (line.empty() || !is_digit(line.front()) || !is_digit(line.back())) trim();
  }

  /// Whether no field is left. Trailing separators are not fields, nor is a comment, which starts with # or %.
  [[nodiscard]] bool empty() const { return rest_.empty(); }

  /// Whether the whole line is a comment.
  [[nodiscard]] bool is_comment() const { return is_comment_; }

  /// The next field. `what` names it in an error, as in "a row index".
  std::string_view text(std::string_view what);
  Index integer(std::string_view what) {
    Index value = 0;
    return take_digits(value) ? value : any_integer(what);
  }
  /// Refuses NaN and infinities.
  double real(std::string_view what);

  /// Takes the next field if it is the usual kind: up to 18 digits, and then the end or one separator and a number.
  /// Otherwise it returns false and takes nothing.
  bool take_digits(Index& value) {
    std::size_t const most = rest_.size() < 18 ? rest_.size() : 18;
    std::size_t end = 0;
    Index digits = 0;
    for (; end < most && is_digit(rest_[end]); ++end) digits = digits * 10 + (rest_[end] - '0');
    value = digits;
    return end > 0 && end_plain_field(end);
  }

  /// Throws if a field is left. `expected` says what a line holds, as in "row, column and value".
  void finish(std::string_view expected) const {
    if (!rest_.empty()) fail_on_rest(expected);
  }

 private:
  static bool is_digit(char c) { return c >= '0' && c <= '9'; }

  /// Moves past a field of `size` characters, if the line ends there or goes on with its one separator and a number.
  bool end_plain_field(std::size_t size) {
    if (size < rest_.size()) {
      char const mark = rest_[size] == '\t' ? ' ' : rest_[size];
      if (separator_ == 0 ? mark != ' ' && mark != ',' && mark != ';' : mark != separator_) return false;
      if (++size == rest_.size() || !(is_digit(rest_[size]) || rest_[size] == '-')) return false;
      separator_ = mark;
    }
    rest_.remove_prefix(size);
    return true;
  }

  void trim();
  Index any_integer(std::string_view what);
  [[noreturn]] void fail_on_rest(std::string_view expected) const;
  void skip_separator();

  std::string_view rest_;
  char separator_ = 0;
  bool is_comment_ = false;
};

}  // namespace quadriga::io
