#include "quadriga/core/optimize/formula/check.hpp"

#include <algorithm>
#include <cmath>

#include "quadriga/core/optimize/driver/bounds.hpp"
#include "quadriga/core/optimize/formula/walk.hpp"

namespace quadriga::optimize::detail {
namespace {

bool is_loop(Node const& node) { return node.kind == Node::Kind::sum || node.kind == Node::Kind::product; }

class Checker {
 public:
  Checker(std::string_view text, Index dimension, Index operations)
      : text_(text), dimension_(dimension), operations_(operations) {}

  /// Counts first, and so refuses too much work without doing it.
  Index check(Node const& root) {
    require_structure(root);
    count(root, 1);
    visit(root);
    return highest_;
  }

 private:
  void require_structure(Node const& node) const {
    std::size_t const whole = node.kind == Node::Kind::variable ? 1 : (is_loop(node) ? 2 : 0);
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      Node const& child = node.children[i];
      using enum Node::Kind;
      if (i < whole &&
          (mentions(child, variable) || mentions(child, column) || mentions(child, sum) || mentions(child, product))) {
        fail_at(text_, child.position, "a range or an index is made of numbers, n and counters");
      }
      if (i >= whole) require_structure(child);
    }
  }

  Index whole(Node const& node) {
    double const value = walk_.value(node);
    if (!(std::abs(value) <= 1e9)) fail_at(text_, node.position, "a range or an index must lie within 1e9 of 0");
    if (std::abs(value - std::round(value)) > 1e-9)
      fail_at(text_, node.position, "this is " + std::to_string(value) + ", not a whole number");
    return std::llround(value);
  }

  template <class Use>
  void for_each_count(Node const& loop, Use const& use) {
    for (Index counter = whole(loop.children[0]), last = whole(loop.children[1]); counter <= last; ++counter) {
      walk_.counters[loop.index] = double(counter);
      use();
    }
  }

  void count(Node const& node, double times) {
    if ((counted_ += times) > double(operations_)) {
      fail_at(text_, node.position,
              "one evaluation takes more than " + std::to_string(operations_) + " operations, which is the limit");
    }
    for (std::size_t i = 0; i < (is_loop(node) ? 2 : node.children.size()); ++i) count(node.children[i], times);
    if (!is_loop(node)) return;
    Node const& term = node.children[2];
    if (mentions(term, Node::Kind::sum) || mentions(term, Node::Kind::product))
      return for_each_count(node, [&] { count(term, times); });
    count(term, times * double(std::max<Index>(whole(node.children[1]) - whole(node.children[0]) + 1, 0)) + 1);
  }

  void visit(Node const& node) {
    if (is_loop(node)) return for_each_count(node, [&] { visit(node.children[2]); });
    if (node.kind != Node::Kind::variable) {
      for (Node const& child : node.children) visit(child);
      return;
    }
    Index const number = whole(node.children[0]);
    if (number < 1 || number > dimension_) {
      fail_at(text_, node.position,
              "there is no variable " + std::to_string(number) + "; they are numbered from 1 to " +
                  (dimension_ == most_variables ? "at most " : "") + std::to_string(dimension_));
    }
    highest_ = std::max(highest_, number);
  }

  std::string_view text_;
  Index dimension_, operations_, highest_ = 0;
  double counted_ = 0;
  Walk walk_;
};

}  // namespace

Index check_tree(std::string_view text, Node const& root, Index dimension, Index operations) {
  return Checker(text, dimension, operations).check(root);
}

}  // namespace quadriga::optimize::detail
