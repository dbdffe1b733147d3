#include "quadriga/core/optimize/formula/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "quadriga/core/optimize/formula/syntax.hpp"
#include "quadriga/core/runtime/error.hpp"

namespace quadriga::optimize::detail {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

Token take_number(std::string_view text, std::size_t start) {
  auto const digits_from = [&](std::size_t at) {
    return std::min(text.find_first_not_of("0123456789", at), text.size());
  };
  std::size_t end = digits_from(start);
  if (end < text.size() && text[end] == '.') end = digits_from(end + 1);
  std::string number(text.substr(start, end - start));
  if (end + 1 < text.size() && std::string_view("eEdD").find(text[end]) != std::string_view::npos) {
    std::size_t const digits = end + (text[end + 1] == '+' || text[end + 1] == '-' ? 2 : 1), last = digits_from(digits);
    if (last > digits) {
      number += 'e';
      number += text.substr(end + 1, last - end - 1);
      end = last;
    }
  }
  Token token{Token::Kind::number, text.substr(start, end - start), int(start)};
  if (std::from_chars(number.data(), number.data() + number.size(), token.number).ec != std::errc{}) {
    fail_at(text, start, "this number is outside the range of double precision");
  }
  return token;
}

Token take_symbol(std::string_view text, std::size_t start) {
  constexpr std::array<std::string_view, 23> symbols{"**", "<=", ">=", "==", "!=", "&&", "||", "+", "-", "*", "/", "^",
                                                     "(",  ")",  "[",  "]",  ",",  ";",  ":",  "=", "<", ">", "!"};
  for (std::string_view const symbol : symbols) {
    if (text.substr(start).starts_with(symbol)) return {Token::Kind::symbol, symbol, int(start)};
  }
  if (text[start] == '%') fail_at(text, start, "write mod(a, b) for a remainder");
  fail_at(text, start,
          text[start] > ' ' && text[start] <= '~' ? "a formula has no use for this character"
                                                  : "this character is not plain ASCII; type it again");
}

}  // namespace

void fail_at(std::string_view text, std::size_t position, std::string const& cause) {
  constexpr std::size_t reach = 50;
  position = std::min(position, text.size());
  std::size_t const first = position > reach ? position - reach : 0, end = std::min(position + reach, text.size());
  std::string shown = first > 0 ? "..." : "";
  std::size_t caret = 0;
  for (std::size_t i = first; i <= end; ++i) {
    if (i == position) caret = shown.size();
    if (i == end || (text[i] & 0xc0) == 0x80) continue;  // One mark for each character of UTF-8.
    shown += text[i] >= ' ' && text[i] <= '~' ? text[i] : (text[i] >= '\t' && text[i] <= '\r' ? ' ' : '?');
  }
  throw InputError(cause + ", at character " + std::to_string(position + 1) + ":\n" + shown +
                   (end < text.size() ? "..." : "") + "\n" + std::string(caret, ' ') + "^");
}

std::vector<Token> split_tokens(std::string_view text) {
  if (std::ssize(text) > longest_formula) {
    throw InputError("the formula has " + std::to_string(text.size()) + " characters, and the limit is " +
                     std::to_string(longest_formula) + "; write sums with sum(), or use a plugin");
  }
  std::vector<Token> tokens;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != std::string_view::npos;) {
    char const c = text[at];
    if (is_digit(c) || (c == '.' && at + 1 < text.size() && is_digit(text[at + 1]))) {
      tokens.push_back(take_number(text, at));
    } else if (is_letter(c)) {
      std::size_t end = at;
      while (end < text.size() && (is_letter(text[end]) || is_digit(text[end]))) ++end;
      tokens.push_back({Token::Kind::name, text.substr(at, end - at), int(at)});
    } else if (c == '"' || c == '`') {
      std::size_t const close = text.find(c, at + 1);
      if (close == std::string_view::npos) fail_at(text, at, "this quote is not closed");
      tokens.push_back({Token::Kind::quoted, text.substr(at + 1, close - at - 1), int(at)});
      at += 2;
    } else {
      tokens.push_back(take_symbol(text, at));
    }
    at += tokens.back().text.size();
  }
  tokens.push_back({Token::Kind::end, {}, int(text.size())});
  return tokens;
}

}  // namespace quadriga::optimize::detail
