// A formula as a tree, and the functions that it may call.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::optimize::detail {

/// Those from `add` on have two arguments.
enum class Call : std::uint8_t {
  // clang-format off
  negate, sqrt, exp, log, sin, cos,
  tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, expm1, log1p, log2, log10, cbrt,
  abs, sign, floor, ceil, round, erf, erfc, gamma, lgamma,
  add, subtract, multiply, divide,
  power, atan2, hypot, mod, min, max, less, less_equal, greater, greater_equal, equal, not_equal, both, either,
  excess,         ///< How far a <= b is from true.
  strict_excess,  ///< The same for a < b.
  // clang-format on
};

inline constexpr double least_violation = 1e-37;

struct Node {
  enum class Kind : std::uint8_t {
    number,
    variable,  ///< The only child is its number, from 1.
    column,
    counter,
    call,   ///< Of one argument.
    chain,  ///< The first child, joined with each of the others in turn. So a long sum is not a deep tree.
    choice,
    sum,  ///< The children are the first and last value of the counter, and the term.
    product,
  };

  Kind kind = Kind::number;
  Call call = Call::add;
  Call join = Call::add;  ///< In a chain.
  int index = 0;          ///< Of a column; or of a counter, from the outermost.
  int position = 0;       ///< In the text.
  double number = 0;
  std::vector<Node> children = {};
};

/// Throws InputError with `cause`, and under it the text round `position`, with a caret.
[[noreturn]] void fail_at(std::string_view text, std::size_t position, std::string const& cause);

}  // namespace quadriga::optimize::detail

namespace quadriga::optimize {

/// The limits of a formula.
inline constexpr Index longest_formula = 100'000;      ///< Characters.
inline constexpr int deepest_nesting = 200;            ///< Of brackets, signs and powers.
inline constexpr int deepest_sums = 8;                 ///< Sums and products inside each other.
inline constexpr int most_pending_values = 32;         ///< Results that wait for another.
inline constexpr Index most_operations = 200'000'000;  ///< In one evaluation.

}  // namespace quadriga::optimize
