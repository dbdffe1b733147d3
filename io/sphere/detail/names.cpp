#include "quadriga/io/sphere/detail/names.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "quadriga/io/text/fields.hpp"

namespace quadriga::io::detail {
namespace {

std::vector<std::string> letter_runs(std::string_view name) {
  std::vector<std::string> runs(1);
  for (char const c : lower_case(name)) {
    if (c >= 'a' && c <= 'z') {
      runs.back() += c;
    } else if (!runs.back().empty()) {
      runs.emplace_back();
    }
  }
  if (runs.back().empty()) runs.pop_back();
  return runs;
}

bool is_among(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }

/// As Q_143 and U_143 do.
bool differ_in_one_character(std::string const& a, std::string const& b) {
  return a.size() == b.size() &&
         std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus<>(), std::not_equal_to<>()) == 1;
}

}  // namespace

bool has_word(std::string_view name, Words words) {
  return std::ranges::any_of(letter_runs(name), [&](std::string const& word) { return is_among(word, words); });
}

bool is_ancillary(std::string_view name) {
  constexpr std::array marks{"hit", "hits", "nobs",  "cov",    "var",     "variance", "sigma",
                             "rms", "err",  "error", "weight", "weights", "mask"};
  auto const is_marked = [&](std::string const& word) {
    auto const has = [&](char const* mark) { return word.starts_with(mark) || word.ends_with(mark); };
    return !word.ends_with("ed") && std::ranges::any_of(marks, has);  // What is masked or weighted is still the sky.
  };
  return lower_case(name).find("n_obs") != std::string::npos || std::ranges::any_of(letter_runs(name), is_marked);
}

bool says_nothing(std::string_view name) {
  auto const are_digits = [](char a, char b) { return a >= '0' && a <= '9' && b >= '0' && b <= '9'; };
  auto const is_filler = [](std::string const& word) {
    return is_among(word, {"a",     "b",      "c",      "f",      "i",       "n",     "x",         "y",
                           "z",     "axis",   "col",    "column", "comp",    "ncomp", "component", "components",
                           "data",  "dim",    "field",  "fields", "index",   "map",   "maps",      "phony",
                           "plane", "planes", "signal", "sky",    "unknown", "value", "values"});
  };
  bool const is_counted = has_word(name, {"col", "column", "dim"});
  return (is_counted || std::ranges::adjacent_find(name, are_digits) == name.end()) &&
         std::ranges::all_of(letter_runs(name), is_filler);
}

char stokes_letter(std::string_view name) {
  if (is_ancillary(name)) return 0;
  char letter = 0;
  for (std::string word : letter_runs(name.substr(0, name.find_first_of("[(")))) {  // A unit may follow.
    for (std::string_view const affix : {"stokes", "polarisation", "polarization", "polar", "pol", "map"}) {
      if (word.starts_with(affix)) word.erase(0, affix.size());
      if (word.ends_with(affix)) word.erase(word.size() - affix.size());
    }
    if (word == "q" || word == "u") return word.front();
    if (is_among(word, {"i", "t", "temp", "temperature", "intensity"})) letter = 'i';
  }
  return letter;
}

std::vector<Index> stokes_planes(std::vector<std::string> const& names) {
  // Of several sets, as for several frequencies, the planes that are named alike belong together.
  auto const find = [&](char letter, std::string const& partner) {
    Index first = -1;
    for (Index plane = 0; plane < std::ssize(names); ++plane) {
      if (stokes_letter(names[plane]) != letter) continue;
      if (differ_in_one_character(names[plane], partner)) return plane;
      if (first < 0) first = plane;
    }
    return first;
  };
  Index const q = find('q', "");
  Index const u = q < 0 ? -1 : find('u', names[q]);
  if (u < 0) return {};
  Index const i = find('i', names[q]);
  if (i >= 0) return {i, q, u};
  if (q == 1 && u == 2 && !is_ancillary(names.front())) return {0, q, u};
  return {q, u};
}

bool names_stokes_axis(std::string_view name) {
  return has_word(name, {"stokes", "nstokes", "iqu", "tqu", "teb", "pol", "npol", "polarisation", "polarization"});
}

bool names_batch_axis(std::string_view name) {
  return has_word(name,
                  {"time", "times", "date", "day", "month", "year", "hour", "season", "step", "epoch", "record"}) ||
         has_word(name, {"lev", "level", "levels", "plev", "pressure", "isobaric", "height", "altitude", "depth"}) ||
         has_word(name, {"freq", "freqs", "frequency", "frequencies", "nu", "band", "channel", "wavelength"}) ||
         has_word(name, {"layer", "energy", "redshift", "shell", "member", "ensemble", "realization", "batch"});
}

bool names_pixel_axis(std::string_view name) {
  return has_word(name, {"cell", "cells", "ncells", "pix", "ipix", "npix", "pixel", "pixels", "healpix"});
}

}  // namespace quadriga::io::detail
