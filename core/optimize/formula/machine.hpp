// The machine that runs a formula's instructions inside a kernel. All threads of a launch take the same path.
#pragma once

#include "quadriga/core/optimize/formula/code.hpp"
#include "quadriga/core/optimize/formula/numbers.hpp"

namespace quadriga::optimize::detail {

struct Program {
  Instruction const* code;
  int size, dimension;
};

/// For a thread that evaluates all terms of the outermost sums itself. Otherwise it takes every stride()-th from
/// offset(), and total() combines the threads' results.
struct Alone {
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int offset() const { return 0; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int stride() const { return 1; }
  template <class Number>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Number total(Call /*call*/, Number const& own) const {
    return own;
  }
};

template <class Number>
KOKKOS_FORCEINLINE_FUNCTION Number whole_power(Number const& base, int exponent) {
  Number power = base;
  for (int k = exponent < 0 ? -exponent : exponent; k > 1; --k) power = power * base;
  return exponent < 0 ? Number::constant(1) / power : power;
}

/// `variable(index)` and `column(index)` give Numbers.
template <class Number, class Variable, class Column, class Sharing = Alone>
KOKKOS_FORCEINLINE_FUNCTION Number run_program(Program const& program, Variable const& variable, Column const& column,
                                               Sharing const& sharing = {}) {
  using Op = Instruction::Op;
  using Operand = Instruction::Operand;
  using Then = Instruction::Then;
  Number slots[most_pending_values], value = Number::constant(0), total = Number::constant(0);
  int outer_counters[deepest_sums],
      outer_lasts[deepest_sums];  // Element k is that of the loop round the one at level k.
  int counter = 0, last = 0;
  auto const whole = [](Number const& number) { return static_cast<int>(std::nearbyint(number.lead())); };
  for (int at = 0; at < program.size; ++at) {
    Instruction const instruction = program.code[at];
    int const index = instruction.index;
    if (instruction.op <= Op::reversed) {
      Number operand;
      if (instruction.operand == Operand::number) {
        operand = Number::constant(instruction.number);
      } else if (instruction.operand <= Operand::counted_variable) {
        operand = variable(instruction.operand == Operand::variable ? index : counter + index);
      } else if (instruction.operand == Operand::slot) {
        operand = slots[index];
      } else if (instruction.operand == Operand::column) {
        operand = column(index);
      } else {
        operand = Number::constant(instruction.operand == Operand::counter ? counter : outer_counters[index + 1]);
      }
      if (instruction.level != Instruction::as_it_is)
        operand = instruction.level == Instruction::squared ? operand * operand
                                                            : operand * Number::constant(instruction.number);
      // clang-format off
      switch (instruction.op) {
        case Op::load: value = operand; break;
        case Op::add: value = value + operand; break;
        case Op::subtract: value = value - operand; break;
        case Op::multiply: value = value * operand; break;
        case Op::subtract_from: value = operand - value; break;
        default: {
          bool const reversed = instruction.op == Op::divide_into || instruction.op == Op::reversed;
          Number const left = reversed ? operand : value, right = reversed ? value : operand;
          value = instruction.call == Call::divide ? left / right : left.through(instruction.call, right);
        }
      }
      // clang-format on
    } else {
      switch (instruction.op) {
        case Op::unary:
          value = value.through(instruction.call);
          break;
        case Op::square:
          value = value * value;
          break;
        case Op::whole_power:
          value = whole_power(value, index);
          break;
        case Op::store:
          slots[index] = value;
          break;
        case Op::gather: {
          int const number = whole(value);
          value = variable(number < 1 ? 0 : (number > program.dimension ? program.dimension : number) - 1);
          break;
        }
        case Op::choose:
          value = value.choose(slots[index], slots[index + 1]);
          break;
        case Op::begin:
          outer_counters[instruction.level] = counter;
          outer_lasts[instruction.level] = last;
          counter = whole(value) + (instruction.level == 0 ? sharing.offset() : 0);
          last = whole(slots[index]);
          slots[index] = total;
          total = Number::constant(instruction.call == Call::add ? 0 : 1);
          if (counter > last) at += instruction.jump;
          break;
        default:
          value = instruction.level == 0 ? sharing.total(instruction.call, total) : total;
          total = slots[index];
          counter = outer_counters[instruction.level];
          last = outer_lasts[instruction.level];
      }
    }
    if (instruction.then != Then::nothing) {
      Number const constant = Number::constant(instruction.constant);
      value = instruction.then == Then::plus ? value + constant : value * constant;
    }
    if (instruction.repeats == Then::nothing) continue;
    total = instruction.repeats == Then::plus ? total + value : total * value;
    counter += instruction.is_outermost ? sharing.stride() : 1;
    if (counter <= last) at -= instruction.jump;
  }
  return value;
}

}  // namespace quadriga::optimize::detail
