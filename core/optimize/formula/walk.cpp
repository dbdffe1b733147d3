#include "quadriga/core/optimize/formula/walk.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace quadriga::optimize::detail {
namespace {

double compare(Call call, double a, double b) {
  // clang-format off
  switch (call) {
    case Call::min: return std::min(a, b);
    case Call::max: return std::max(a, b);
    case Call::less: return a < b;
    case Call::less_equal: return a <= b;
    case Call::greater: return a > b;
    case Call::greater_equal: return a >= b;
    case Call::equal: return a == b;
    case Call::not_equal: return a != b;
    case Call::both: return a != 0 && b != 0;
    case Call::either: return a != 0 || b != 0;
    case Call::excess: return a <= b ? 0 : std::max(a - b, least_violation);
    default: return a < b ? 0 : std::fmax(a - b, least_violation);
  }
  // clang-format on
}

}  // namespace

double apply_plainly(Call call, double a, double b) {
  // clang-format off
  switch (call) {
    case Call::negate: return -a;
    case Call::sqrt: return std::sqrt(a);
    case Call::exp: return std::exp(a);
    case Call::log: return std::log(a);
    case Call::sin: return std::sin(a);
    case Call::cos: return std::cos(a);
    case Call::tan: return std::tan(a);
    case Call::asin: return std::asin(a);
    case Call::acos: return std::acos(a);
    case Call::atan: return std::atan(a);
    case Call::sinh: return std::sinh(a);
    case Call::cosh: return std::cosh(a);
    case Call::tanh: return std::tanh(a);
    case Call::asinh: return std::asinh(a);
    case Call::acosh: return std::acosh(a);
    case Call::atanh: return std::atanh(a);
    case Call::expm1: return std::expm1(a);
    case Call::log1p: return std::log1p(a);
    case Call::log2: return std::log2(a);
    case Call::log10: return std::log10(a);
    case Call::cbrt: return std::cbrt(a);
    case Call::abs: return std::abs(a);
    case Call::sign: return a == 0 || std::isnan(a) ? a : std::copysign(1.0, a);
    case Call::floor: return std::floor(a);
    case Call::ceil: return std::ceil(a);
    case Call::round: return std::nearbyint(a);
    case Call::erf: return std::erf(a);
    case Call::erfc: return std::erfc(a);
    case Call::gamma: return std::tgamma(a);
    case Call::lgamma: return std::lgamma(a);
    case Call::add: return a + b;
    case Call::subtract: return a - b;
    case Call::multiply: return a * b;
    case Call::divide: return a / b;
    case Call::power: return std::pow(a, b);
    case Call::atan2: return std::atan2(a, b);
    case Call::hypot: return std::hypot(a, b);
    case Call::mod: return std::fmod(a, b) + (std::fmod(a, b) != 0 && (a < 0) != (b < 0) ? b : 0);
    default: return std::isunordered(a, b) ? a + b : compare(call, a, b);
  }
  // clang-format on
}

double Walk::disturbed(double result) {
  if (noise == 0) return result;
  noise = noise * 6364136223846793005 + 1442695040888963407;
  return result * (1 + (noise >> 63 == 0 ? 2 : -2) * std::numeric_limits<double>::epsilon());
}

double Walk::whole(Node const& node) { return std::round(Walk{.counters = counters}.value(node)); }

double Walk::value(Node const& node) {
  std::vector<Node> const& children = node.children;
  switch (node.kind) {
    case Node::Kind::number:
      return node.number;
    case Node::Kind::variable:
      return variables[static_cast<std::size_t>(whole(children[0])) - 1];
    case Node::Kind::column:
      return columns[node.index];
    case Node::Kind::counter:
      return counters[node.index];
    case Node::Kind::call:
      return disturbed(apply_plainly(node.call, value(children[0])));
    case Node::Kind::choice: {
      double const condition = value(children[0]);
      return std::isnan(condition) ? condition : value(children[condition != 0 ? 1 : 2]);
    }
    case Node::Kind::chain: {
      double result = value(children[0]);
      for (std::size_t i = 1; i < children.size(); ++i)
        result = disturbed(apply_plainly(children[i].join, result, value(children[i])));
      return result;
    }
    default: {
      double result = node.kind == Node::Kind::sum ? 0 : 1;
      for (auto counter = Index(whole(children[0])), last = Index(whole(children[1])); counter <= last; ++counter) {
        counters[node.index] = double(counter);
        double const term = value(children[2]);
        result = disturbed(node.kind == Node::Kind::sum ? result + term : result * term);
      }
      return result;
    }
  }
}

bool mentions(Node const& node, Node::Kind kind) {
  return node.kind == kind ||
         std::ranges::any_of(node.children, [&](Node const& child) { return mentions(child, kind); });
}

}  // namespace quadriga::optimize::detail
