#include "quadriga/io/text/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace quadriga::io {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_mark(char c) { return c == ',' || c == ';'; }
bool is_quote(char c) { return c == '"' || c == '\''; }

/// What a spreadsheet leaves in a cell whose formula failed. It starts like a comment, but stands for lost data.
bool starts_cell_error(std::string_view text) {
  constexpr std::array errors{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::any_of(errors, [&](std::string_view error) { return text.starts_with(error); });
}

bool starts_comment(std::string_view text) {
  if (!text.empty() && is_quote(text.front())) text.remove_prefix(1);
  return !text.empty() && (text.front() == '%' || (text.front() == '#' && !starts_cell_error(text)));
}

void skip_blanks(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}

std::string_view without_plus(std::string_view text) {
  return text.size() > 1 && text[0] == '+' && text[1] != '-' && text[1] != '+' ? text.substr(1) : text;
}

char const* name_of(char separator) {
  if (separator == ' ') return "blanks";
  return separator == ',' ? "commas" : "semicolons";
}

}  // namespace

std::optional<double> parse_real(std::string_view text) {
  text = without_plus(text);
  double value = 0;
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument) return std::nullopt;
  std::size_t const used = end - text.data();
  if (used == text.size()) {
    // Out of range, strtod gives the infinity or the zero that from_chars withholds.
    return error == std::errc{} ? value : std::strtod(std::string(text).c_str(), nullptr);
  }
  if (text[used] != 'D' && text[used] != 'd') return std::nullopt;
  return parse_real(std::string(text).replace(used, 1, "e"));
}

std::optional<Index> parse_integer(std::string_view text) {
  text = without_plus(text);
  Index value = 0;
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc{} && end == text.data() + text.size()) return value;
  std::optional<double> const real = parse_real(text);
  if (real && *real == std::floor(*real) && std::abs(*real) < 0x1p53) return static_cast<Index>(*real);
  return std::nullopt;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string quoted = "'";
  for (char const c : text.substr(0, longest)) {
    quoted += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return quoted + (text.size() > longest ? "...'" : "'");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

void Fields::trim() {
  while (!rest_.empty() && (is_blank(rest_.back()) || is_mark(rest_.back()))) rest_.remove_suffix(1);
  skip_blanks(rest_);
  is_comment_ = starts_comment(rest_);
  if (is_comment_) rest_ = {};
}

void Fields::skip_separator() {
  skip_blanks(rest_);
  char separator = ' ';
  if (!rest_.empty() && is_mark(rest_.front())) {
    separator = rest_.front();
    rest_.remove_prefix(1);
    skip_blanks(rest_);
  }
  if (starts_comment(rest_)) rest_ = {};
  if (rest_.empty()) return;
  if (separator_ != 0 && separator != separator_) {
    throw LineError(
        fmt::format("fields are separated by both {} and {}; use one kind, and write numbers with a "
                    "decimal point and no thousands separator",
                    name_of(separator_), name_of(separator)));
  }
  separator_ = separator;
}

std::string_view Fields::text(std::string_view what) {
  if (rest_.empty()) throw LineError(fmt::format("the line ends where {} was expected", what));
  std::string_view field;
  if (is_quote(rest_.front())) {
    char const mark = rest_.front();
    std::size_t close = rest_.find(mark, 1);
    // A quote inside a field is written twice.
    while (close < rest_.size() - 1 && rest_[close + 1] == mark) close = rest_.find(mark, close + 2);
    if (close == std::string_view::npos)
      throw LineError("the quote before " + quote(rest_.substr(1)) + " is not closed");
    field = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    skip_blanks(field);
    while (!field.empty() && is_blank(field.back())) field.remove_suffix(1);
  } else if (is_mark(separator_) && std::isalpha(static_cast<unsigned char>(rest_.front())) != 0) {
    field = rest_.substr(0, rest_.find(separator_));  // Words, with blanks between them.
    rest_.remove_prefix(field.size());
    while (is_blank(field.back())) field.remove_suffix(1);
  } else {
    std::size_t end = 0;
    while (end < rest_.size() && !is_blank(rest_[end]) && !is_mark(rest_[end])) ++end;
    field = rest_.substr(0, end);
    rest_.remove_prefix(end);
  }
  skip_separator();
  return field;
}

Index Fields::any_integer(std::string_view what) {
  std::string_view const field = text(what);
  if (auto const value = parse_integer(field)) return *value;
  throw LineError(fmt::format("expected {}, a whole number below 2^63, but found {}", what, quote(field)));
}

double Fields::real(std::string_view what) {
  double plain = 0;
  auto const [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), plain);
  if (error == std::errc{} && std::isfinite(plain) && end_plain_field(end - rest_.data())) return plain;
  std::string_view const field = text(what);
  if (auto const value = parse_real(field); value && std::isfinite(*value)) return *value;
  throw LineError(fmt::format("expected {}, a finite number, but found {}", what, quote(field)));
}

void Fields::fail_on_rest(std::string_view expected) const {
  throw LineError(fmt::format("expected only {}, but the line goes on with {}", expected, quote(rest_)));
}

}  // namespace quadriga::io
