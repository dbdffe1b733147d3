#include "apps/common/deck.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/common/toml.hpp"
#include "quadriga/io/text/text_file.hpp"

namespace quadriga::app {
namespace {

std::string as_text(toml::node const& node, std::string const& place) {
  if (auto const* const text = node.as_string()) return text->get();
  if (auto const* const integer = node.as_integer()) return fmt::to_string(integer->get());
  if (auto const* const real = node.as_floating_point()) return fmt::to_string(real->get());
  if (auto const* const truth = node.as_boolean()) return fmt::to_string(truth->get());
  if (auto const* const clock = node.as_time()) {
    toml::time const time = clock->get();
    return fmt::format("{}:{}:{}", time.hour, time.minute, time.second + 1e-9 * time.nanosecond);
  }
  auto const* const array = node.as_array();
  if (array == nullptr) throw InputError(place + ": expected a string, number, boolean or array");
  std::vector<std::string> items;
  for (toml::node const& item : *array) items.push_back(as_text(item, place));
  return fmt::format("{}", fmt::join(items, ","));
}

DeckEntry make_entry(std::string const& path, std::string_view table, toml::key const& key, toml::node const& node) {
  std::string name = io::lower_case(key.str());
  std::ranges::replace(name, '_', '-');
  std::string const place = fmt::format("{}:{}", path, key.source().begin.line);
  return {io::lower_case(table), name, as_text(node, place), place};
}

}  // namespace

std::vector<DeckEntry> read_deck(std::string const& path) {
  std::string text;
  for (io::TextFile file(path); auto const line = file.peek(); file.skip()) {
    text += *line + '\n';
    if (text.size() > 1 << 24) throw InputError(path + ": has more than 16 MiB of text; is it an input deck?");
  }
  toml::table deck;
  try {
    deck = toml::parse(text, path);
  } catch (toml::parse_error const& error) {
    throw InputError(fmt::format("{}:{}: not valid TOML: {}", path, error.source().begin.line, error.description()));
  }
  std::vector<DeckEntry> entries;
  for (auto const& [key, node] : deck) {
    if (!node.is_table()) entries.push_back(make_entry(path, "", key, node));
  }
  for (auto const& [name, table] : deck) {
    if (!table.is_table()) continue;
    for (auto const& [key, node] : *table.as_table()) entries.push_back(make_entry(path, name.str(), key, node));
  }
  return entries;
}

}  // namespace quadriga::app
