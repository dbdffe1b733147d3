#include "apps/common/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

namespace quadriga::app {
namespace {

using Json = nlohmann::ordered_json;

/// A file's name need not be valid UTF-8, but JSON must be.
std::string dump(Json const& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string describe(Json const& value) {
  constexpr std::size_t most = 8;
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float() && std::isnan(value.get<double>())) return "null";
  if (value.is_number_float()) return fmt::format("{:.10g}", value.get<double>());
  if (!value.is_structured()) return dump(value);
  if (value.is_array() && !value.empty() && value.front().is_object())
    return fmt::format("{} (see --json)", value.size());
  std::vector<std::string> parts;
  for (auto const& [key, item] : value.items()) {
    if (parts.size() == most) {
      parts.push_back(fmt::format("and {} more", value.size() - most));
      break;
    }
    parts.push_back(value.is_object() ? key + " " + describe(item) : describe(item));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

Summary::Summary() : object_(std::make_unique<Json>(Json::object())) {}
Summary::Summary(Summary&&) noexcept = default;
Summary& Summary::operator=(Summary&&) noexcept = default;
Summary::~Summary() = default;

template <class Value>
Summary& Summary::store(std::string const& key, Value const& value) {
  (*object_)[key] = value;
  return *this;
}

Summary& Summary::set(std::string const& key, bool value) { return store(key, value); }
Summary& Summary::set(std::string const& key, Index value) { return store(key, value); }
Summary& Summary::set(std::string const& key, double value) { return store(key, value); }
Summary& Summary::set(std::string const& key, std::string const& value) { return store(key, value); }
Summary& Summary::set(std::string const& key, std::vector<Index> const& values) { return store(key, values); }
Summary& Summary::set(std::string const& key, std::vector<double> const& values) { return store(key, values); }
Summary& Summary::set(std::string const& key, std::vector<std::string> const& values) { return store(key, values); }
Summary& Summary::set(std::string const& key, Summary const& object) { return store(key, *object.object_); }

Summary& Summary::set(std::string const& key, std::vector<Summary> const& objects) {
  Json list = Json::array();
  for (Summary const& object : objects) list.push_back(*object.object_);
  return store(key, list);
}

Summary& Summary::set(std::string const& key, Index count, std::function<Summary(Index)> object) {
  long_lists_[key] = std::move(object);
  return store(key, count);
}

Summary& Summary::append(Summary const& other) {
  object_->update(*other.object_);
  for (auto const& [key, object] : other.long_lists_) long_lists_[key] = object;
  return *this;
}

Json Summary::object() const {
  Json whole = *object_;
  for (auto const& [key, element] : long_lists_) {
    Json list = Json::array();
    for (Index i = 0, count = whole[key].get<Index>(); i < count; ++i) list.push_back(*element(i).object_);
    whole[key] = std::move(list);
  }
  return whole;
}

void Summary::print_json(std::function<void(std::string const&)> const& print) const {
  print("{");
  char const* separator = "";
  for (auto const& [key, value] : object_->items()) {
    print(std::exchange(separator, ",") + dump(key) + ":");
    auto const list = long_lists_.find(key);
    if (list == long_lists_.end()) {
      print(dump(value));
      continue;
    }
    print("[");
    for (Index i = 0; i < value.get<Index>(); ++i) print((i > 0 ? "," : "") + dump(*list->second(i).object_));
    print("]");
  }
  print("}\n");
}

std::string Summary::json() const {
  std::string text;
  print_json([&](std::string const& part) { text += part; });
  return text;
}

std::optional<std::string> Summary::difference_from(std::string const& other) const {
  Json const own = Json::parse(json()), theirs = Json::parse(other, nullptr, false);
  if (!theirs.is_object()) return "its description is not a JSON object";
  for (Json const* side : {&own, &theirs}) {
    for (auto const& item : side->items()) {
      Json const here = own.value(item.key(), Json()), there = theirs.value(item.key(), Json());
      if (here == there) continue;
      auto const shown = [](Json const& value) { return value.is_null() ? "unset" : dump(value).substr(0, 100); };
      return fmt::format("{} is {} there and {} here", item.key(), shown(there), shown(here));
    }
  }
  return std::nullopt;
}

std::string Summary::text() const {
  std::string text;
  for (auto const& [key, value] : object_->items()) {
    text += fmt::format("{:<21} {}{}\n", key, describe(value), long_lists_.contains(key) ? " (see --json)" : "");
  }
  return text;
}

}  // namespace quadriga::app
