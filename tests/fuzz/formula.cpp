// The optimiser's formulas, constraints and models: parsed, checked, compiled and evaluated on the host.
#include <algorithm>

#include "quadriga/core/optimize/formula/check.hpp"
#include "quadriga/core/optimize/formula/code.hpp"
#include "quadriga/core/optimize/formula/parser.hpp"
#include "quadriga/core/optimize/formula/walk.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace {

using namespace quadriga;
using namespace quadriga::optimize::detail;

/// A kernel trusts these.
void check_code(std::vector<Instruction> const& code, int columns) {
  using Op = Instruction::Op;
  for (Index at = 0; at < std::ssize(code); ++at) {
    Instruction const& step = code[at];
    bool const has_operand = step.op <= Op::reversed;
    bool const has_slot =
        has_operand ? step.operand == Instruction::Operand::slot : step.op >= Op::store && step.op != Op::gather;
    int const slots = optimize::most_pending_values - (step.op == Op::choose ? 1 : 0);
    fuzz::expect(!has_slot || (step.index >= 0 && step.index < slots), "slots in range");
    fuzz::expect(!has_operand || step.operand != Instruction::Operand::column || step.index < columns,
                 "columns in range");
    fuzz::expect(step.level < optimize::deepest_sums, "loops in range");
    fuzz::expect(step.op != Op::begin || code.at(at + step.jump + 1).op == Op::end, "a jump to the loop's end");
  }
}

}  // namespace

int main(int argc, char** argv) {
  return fuzz::run(argc, argv, [](std::string_view input) {
    std::vector<double> const point{0.5, -2, 3, 0, 1e10}, row{1.5, -1};
    for (Form const form : {Form::value, Form::constraints, Form::equation}) {
      Vocabulary const words = form == Form::equation ? Vocabulary{'b', {}, {"x", "y"}} : Vocabulary{'x', 5, {}};
      try {
        Node const tree = parse(input, form, words);
        check_tree(input, tree, std::ssize(point), 100'000);  // The real limit allows a second of work.
        check_code(compile(input, tree), int(words.columns.size()));
        (void)Walk{point, row, 1}.value(tree);
        (void)possible_columns(input);
      } catch (InputError const& error) {
        std::string_view const message = error.what();
        fuzz::expect(message.ends_with('^') || std::ssize(input) > optimize::longest_formula, "a caret");
        fuzz::expect(std::ranges::all_of(message, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }),
                     "a plain message");
      }
    }
  });
}
