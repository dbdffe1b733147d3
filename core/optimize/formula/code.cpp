#include "quadriga/core/optimize/formula/code.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "quadriga/core/optimize/formula/walk.hpp"

namespace quadriga::optimize::detail {
namespace {

using Op = Instruction::Op;
using Operand = Instruction::Operand;
using Then = Instruction::Then;

bool is_number(Node const& node) { return node.kind == Node::Kind::number; }

/// Works out what needs no variable, in the order in which the kernel would.
void fold_constants(Node& node) {
  std::vector<Node>& children = node.children;
  for (Node& child : children) fold_constants(child);
  if (node.kind == Node::Kind::chain) {
    auto const end = std::ranges::find_if_not(children, is_number);
    for (auto next = children.begin() + 1; next < end; ++next) {
      children[0].number = apply_plainly(next->join, children[0].number, next->number);
    }
    if (end > children.begin()) children.erase(children.begin() + 1, end);
  }
  if ((node.kind != Node::Kind::chain && node.kind != Node::Kind::call) || children.size() > 1 ||
      !is_number(children[0]))
    return;
  node.number = node.kind == Node::Kind::call ? apply_plainly(node.call, children[0].number) : children[0].number;
  node.kind = Node::Kind::number;
  children.clear();
}

class Compiler {
 public:
  explicit Compiler(std::string_view text) : text_(text) {}

  /// Leaves the node's value in the accumulator, and uses the slots from `slot` on.
  void emit(Node const& node, int slot) {
    if (std::optional<Instruction> const load = as_operand(node)) return code.push_back(*load);
    std::vector<Node> const& children = node.children;
    if (node.kind == Node::Kind::chain) return emit_chain(children, slot);
    if (node.kind == Node::Kind::choice) {
      emit_and_store(children[1], slot);
      emit_and_store(children[2], slot + 1);
      emit(children[0], slot + 2);
      return code.push_back({.op = Op::choose, .index = slot});
    }
    if (node.kind == Node::Kind::sum || node.kind == Node::Kind::product) return emit_loop(node, slot);
    emit(children[0], slot);
    code.push_back({.op = node.kind == Node::Kind::variable ? Op::gather : Op::unary, .call = node.call});
  }

  std::vector<Instruction> code;

 private:
  [[nodiscard]] bool is_innermost(Node const& node) const {
    return node.kind == Node::Kind::counter && node.index == level_ - 1;
  }

  /// The instruction that loads the node, if one is enough.
  [[nodiscard]] std::optional<Instruction> as_operand(Node const& node) const {
    if (node.kind != Node::Kind::chain) return as_plain_operand(node);
    if (node.children.size() != 2 || is_number(node.children[0]) == is_number(node.children[1])) return std::nullopt;
    bool const number_first = is_number(node.children[0]);
    double const number = node.children[number_first ? 0 : 1].number;
    Call const call = node.children[1].join;
    bool const is_square = call == Call::power && !number_first && number == 2;
    std::optional<Instruction> load = as_plain_operand(node.children[number_first ? 1 : 0]);
    if (!load || !(is_square || call == Call::multiply)) return std::nullopt;
    load->level = is_square ? Instruction::squared : Instruction::times_number;
    load->number = number;
    return load;
  }

  [[nodiscard]] std::optional<Instruction> as_plain_operand(Node const& node) const {
    auto const load = [](Operand operand, double index) {
      // A term that no count reaches has not been checked.
      return Instruction{
          .op = Op::load, .operand = operand, .index = std::abs(index) < 2e9 ? int(std::lround(index)) : 0};
    };
    if (is_number(node)) return Instruction{.op = Op::load, .number = node.number};
    if (node.kind == Node::Kind::column) return load(Operand::column, node.index);
    if (node.kind == Node::Kind::counter)
      return load(is_innermost(node) ? Operand::counter : Operand::outer_counter, node.index);
    if (node.kind != Node::Kind::variable) return std::nullopt;
    Node const& index = node.children[0];
    if (is_number(index)) return load(Operand::variable, index.number - 1);
    if (is_innermost(index)) return load(Operand::counted_variable, -1);
    if (index.kind != Node::Kind::chain || index.children.size() != 2 || !is_innermost(index.children[0]))
      return std::nullopt;
    Node const& offset = index.children[1];
    if (!is_number(offset) || (offset.join != Call::add && offset.join != Call::subtract)) return std::nullopt;
    return load(Operand::counted_variable, (offset.join == Call::add ? offset.number : -offset.number) - 1);
  }

  void require_slot(int slot, int position) const {
    if (slot >= most_pending_values) {
      fail_at(text_, position,
              "this is nested so that more than " + std::to_string(most_pending_values) +
                  " values wait for it, which is the limit");
    }
  }

  void store(int slot, int position) {
    require_slot(slot, position);
    code.push_back({.op = Op::store, .index = slot});
  }

  void emit_and_store(Node const& node, int slot) {
    emit(node, slot);
    store(slot, node.position);
  }

  /// Joins the accumulator with an operand, which is on the left if `reversed`.
  void join(Call call, Instruction operand, bool reversed) {
    double const number = operand.number;
    if (call == Call::power && !reversed && operand.operand == Operand::number && std::abs(number) <= 8 &&
        number == std::round(number) && number != 0) {
      return code.push_back({.op = number == 2 ? Op::square : Op::whole_power, .index = int(number)});
    }
    bool const is_plain = call == Call::add || call == Call::multiply || (call == Call::subtract && !reversed);
    if (Instruction& last = code.back(); is_plain && operand.operand == Operand::number && last.then == Then::nothing) {
      last.then = call == Call::multiply ? Then::times : Then::plus;
      last.constant = call == Call::subtract ? -number : number;
      return;
    }
    operand.call = call;
    operand.op = reversed ? Op::reversed : Op::binary;
    if (call == Call::add) operand.op = Op::add;
    if (call == Call::multiply) operand.op = Op::multiply;
    if (call == Call::subtract) operand.op = reversed ? Op::subtract_from : Op::subtract;
    if (call == Call::divide) operand.op = reversed ? Op::divide_into : Op::divide;
    code.push_back(operand);
  }

  void emit_chain(std::vector<Node> const& links, int slot) {
    std::optional<Instruction> const first = as_operand(links[0]);
    bool const second_first = first && links.size() > 1 && !as_operand(links[1]);
    // A prepared operand counts as a value that waits, so that the limit can be read off the formula as it is written.
    bool const waits = second_first && first->level != Instruction::as_it_is;
    if (waits) require_slot(slot, links[1].position);
    emit(links[second_first ? 1 : 0], waits ? slot + 1 : slot);
    if (second_first) join(links[1].join, *first, true);
    for (std::size_t i = second_first ? 2 : 1; i < links.size(); ++i) {
      std::optional<Instruction> const operand = as_operand(links[i]);
      if (!operand) store(slot, links[i].position);
      if (!operand) emit(links[i], slot + 1);
      join(links[i].join, operand.value_or(Instruction{.op = Op::load, .operand = Operand::slot, .index = slot}),
           !operand);
    }
  }

  void emit_loop(Node const& node, int slot) {
    emit_and_store(node.children[1], slot);
    emit(node.children[0], slot + 1);
    Instruction mark{.op = Op::begin,
                     .call = node.kind == Node::Kind::sum ? Call::add : Call::multiply,
                     .level = std::uint8_t(level_),
                     .index = slot};
    std::size_t const begin = code.size();
    code.push_back(mark);
    ++level_;
    emit(node.children[2], slot + 1);
    --level_;
    Instruction& last = code.back();
    last.repeats = node.kind == Node::Kind::sum ? Then::plus : Then::times;
    last.is_outermost = level_ == 0;
    last.jump = code[begin].jump = int(code.size() - 1 - begin);
    mark.op = Op::end;
    code.push_back(mark);
  }

  std::string_view text_;
  int level_ = 0;
};

}  // namespace

std::vector<Instruction> compile(std::string_view text, Node const& root, int first_slot) {
  Node folded = root;
  fold_constants(folded);
  Compiler compiler(text);
  compiler.emit(folded, first_slot);
  return std::move(compiler.code);
}

}  // namespace quadriga::optimize::detail
