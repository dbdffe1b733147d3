// A formula as instructions for a machine with one accumulator, which a kernel keeps in registers.
#pragma once

#include "quadriga/core/optimize/formula/syntax.hpp"

namespace quadriga::optimize::detail {

struct alignas(16) Instruction {
  /// Those up to `reversed` have an operand.
  enum class Op : std::uint8_t {
    load,
    add,
    subtract,
    multiply,
    divide,
    subtract_from,
    divide_into,
    binary,    ///< call(accumulator, operand).
    reversed,  ///< call(operand, accumulator).
    unary,
    square,
    whole_power,  ///< To the power `index`.
    store,        ///< In slot `index`.
    gather,       ///< Loads the variable whose number is in the accumulator.
    choose,       ///< Slot `index` if the accumulator is not 0, or else the next slot.
    /// Counts from the accumulator to slot `index`, and gathers its terms by `call`. Meanwhile that slot keeps the
    /// total of any loop round this one. The last instruction of the term, which `repeats`, is `jump` further on.
    begin,
    end,
  };
  enum class Operand : std::uint8_t {
    number,
    variable,
    counted_variable,  ///< `index` places from the innermost counter.
    slot,
    column,
    counter,
    outer_counter,
  };

  /// What is done to an operand that is no number, before it is used. So x^2 and 3*x need no slot.
  enum Prepare : std::uint8_t { as_it_is, squared, times_number };

  /// What is done to the accumulator afterwards. Most of an instruction's time goes into telling what it is, and so
  /// these have none of their own.
  enum class Then : std::uint8_t { nothing, plus, times };

  Op op;
  Operand operand = Operand::number;
  Call call = Call::add;
  std::uint8_t level = 0;  ///< Of a loop. An instruction that has an operand keeps its Prepare here.
  int index = 0;
  double number = 0;
  Then then = Then::nothing;     ///< With `constant`.
  Then repeats = Then::nothing;  ///< Joins the accumulator with the loop's total, and counts on.
  bool is_outermost = false;     ///< Of that loop.
  int jump = 0;
  double constant = 0;
};

/// The tree has been checked. Throws InputError with a caret if too many values would be pending.
[[nodiscard]] std::vector<Instruction> compile(std::string_view text, Node const& root, int first_slot = 0);

}  // namespace quadriga::optimize::detail
