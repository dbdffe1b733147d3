#pragma once

#include <string>
#include <vector>

namespace quadriga::app {

/// One key of an input deck, in the form that the command line would give it.
struct DeckEntry {
  std::string table;  ///< The command that it is for, or empty for any.
  std::string key;    ///< In lower case, with - for _.
  std::string value;
  std::string place;  ///< FILE:LINE.
};

/// Reads a TOML input deck. Keys outside any table come first. Throws InputError with file and line.
[[nodiscard]] std::vector<DeckEntry> read_deck(std::string const& path);

}  // namespace quadriga::app
