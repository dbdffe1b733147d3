#include "apps/common/deck.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

/// The place after the comment or string that starts at `at`.
std::size_t after_quoted(std::string_view text, std::size_t at) {
  char const mark = text[at];
  if (mark == '#') return std::min(text.find('\n', at), text.size());
  std::string const closing(text.substr(at).starts_with(std::string(3, mark)) ? 3 : 1, mark);
  for (at += closing.size(); at < text.size(); at += mark == '"' && text[at] == '\\' ? 2 : 1) {
    if (text[at] != mark || !text.substr(at).starts_with(closing)) continue;
    return closing.size() == 1 ? at + 1 : std::min(text.find_first_not_of(mark, at), text.size());
  }
  return text.size();
}

/// toml++ makes a table for each part of a dotted key, and runs out of stack on many.
void require_short_keys(std::string const& path, std::string_view text) {
  constexpr int most_dots = 8;
  int dots = 0;
  for (std::size_t at = 0; at < text.size();) {
    char const c = text[at];
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (c == '.' && ++dots > most_dots) {
      throw InputError(fmt::format("{}:{}: a key or value with so many dots is not valid here; put text in quotes",
                                   path, 1 + std::ranges::count(text.substr(0, at), '\n')));
    }
    at = c == '#' || c == '"' || c == '\'' ? after_quoted(text, at) : at + 1;
  }
}

}  // namespace

std::vector<DeckEntry> read_deck(std::string const& path) {
  std::string text;
  for (io::TextFile file(path); auto const line = file.peek(); file.skip()) {
    text += *line + '\n';
    if (text.size() > 1 << 24) throw InputError(path + ": has more than 16 MiB of text; is it an input deck?");
  }
  require_short_keys(path, text);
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
