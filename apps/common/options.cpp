#include "apps/common/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "quadriga/io/text/fields.hpp"

namespace quadriga::app {
namespace {

template <class T>
T within(T value, Limits<T> limits) {
  if (value < limits.least) throw InputError(fmt::format("{} is too small; the least is {}", value, limits.least));
  if (value > limits.most) throw InputError(fmt::format("{} is too large; the most is {}", value, limits.most));
  return value;
}

}  // namespace

Index to_integer(std::string const& text, Limits<Index> limits) {
  auto const value = io::parse_integer(text);
  if (!value) throw InputError(io::quote(text) + " is not a whole number below 2^63");
  return within(*value, limits);
}

double to_real(std::string const& text, Limits<double> limits) {
  auto const value = io::parse_real(text);
  if (!value || !std::isfinite(*value)) throw InputError(io::quote(text) + " is not a finite number");
  return within(*value, limits);
}

double to_seconds(std::string const& text) {
  auto const number = [&](std::string const& part, double most) {
    auto const value = io::parse_real(part.substr(0, part.find_last_not_of(' ') + 1));
    if (value && *value >= 0 && *value < most) return *value;
    throw InputError(io::quote(text) + " is not a time such as 90, 90s, 15m, 2h or 1:30:00");
  };
  std::vector<std::string> parts = split(io::lower_case(text), ':');
  if (parts.size() == 1) {
    std::map<std::string, double> const units{{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
    std::size_t const digits = parts[0].find_last_of("0123456789.") + 1;
    auto const unit = units.find(split(parts[0].substr(digits), ':').front());
    return unit == units.end() ? number(parts[0], HUGE_VAL)
                               : unit->second * number(parts[0].substr(0, digits), HUGE_VAL);
  }
  double seconds = 0;
  if (std::size_t const dash = parts[0].find('-'); dash != std::string::npos && parts.size() == 3) {
    seconds = 24 * number(parts[0].substr(0, dash), HUGE_VAL);
    parts[0].erase(0, dash + 1);
  }
  seconds += number(parts[0], parts.size() <= 3 ? HUGE_VAL : 0);
  for (std::size_t i = 1; i < parts.size(); ++i) seconds = 60 * seconds + number(parts[i], 60);
  return seconds;
}

std::vector<std::string> split(std::string const& text, char separator) {
  std::vector<std::string> parts(1);
  for (char const c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  for (std::string& part : parts) {
    part.erase(part.find_last_not_of(' ') + 1);
    part.erase(0, part.find_first_not_of(' '));
  }
  return parts;
}

void Options::required(std::string name, std::string& value, std::string help) {
  text(std::move(name), "", value, std::move(help));
  list_.back().kind = Kind::required;
}

void Options::optional(std::string name, std::string& value, std::string help) {
  text(std::move(name), "", value, std::move(help));
  list_.back().kind = Kind::optional;
}

void Options::flag(std::string const& name, bool& value, std::string const& help) {
  choice(name, value, {{"true", true}, {"false", false}}, help);
  list_.back().kind = Kind::flag;
}

void Options::text(std::string name, std::string type, std::string& value, std::string help) {
  auto const set = [&value](std::string const& given) {
    if (given.empty()) throw InputError("the value is empty");  // As from an unset variable in a batch script.
    value = given;
  };
  custom(std::move(name), std::move(type), set, std::move(help), value);
}

void Options::integer(std::string name, Index& value, Limits<Index> limits, std::string help) {
  auto const set = [&value, limits](std::string const& given) { value = to_integer(given, limits); };
  custom(std::move(name), "N", set, std::move(help), fmt::to_string(value));
}

void Options::integer(std::string name, std::optional<Index>& value, Limits<Index> limits, std::string help) {
  auto const set = [&value, limits](std::string const& given) { value = to_integer(given, limits); };
  custom(std::move(name), "N", set, std::move(help));
}

void Options::real(std::string name, double& value, Limits<double> limits, std::string help) {
  auto const set = [&value, limits](std::string const& given) { value = to_real(given, limits); };
  custom(std::move(name), "X", set, std::move(help), fmt::to_string(value));
}

void Options::real(std::string name, std::optional<double>& value, Limits<double> limits, std::string help) {
  auto const set = [&value, limits](std::string const& given) { value = to_real(given, limits); };
  custom(std::move(name), "X", set, std::move(help));
}

void Options::custom(std::string name, std::string type, Setter set, std::string help, std::string default_text) {
  list_.push_back(
      {Kind::value, std::move(name), std::move(type), std::move(help), std::move(default_text), std::move(set)});
}

void Options::repeated(std::string name, std::string type, Setter set, std::string help) {
  custom(std::move(name), std::move(type), std::move(set), std::move(help));
  list_.back().kind = Kind::repeated;
}

void Options::word_choice(std::string name, std::vector<std::string> const& words,
                          std::function<void(std::size_t)> const& choose, std::string help, std::string default_text) {
  auto const set = [words, choose](std::string const& given) {
    auto const found = std::ranges::find(words, io::lower_case(given));
    if (found == words.end()) {
      throw InputError(fmt::format("{} is not one of {}", io::quote(given), fmt::join(words, ", ")));
    }
    choose(found - words.begin());
  };
  custom(std::move(name), fmt::format("{}", fmt::join(words, "|")), set, std::move(help), std::move(default_text));
}

}  // namespace quadriga::app
