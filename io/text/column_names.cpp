#include "quadriga/io/text/column_names.hpp"

#include <algorithm>
#include <cctype>

namespace quadriga::io::detail {

std::vector<std::string> name_words(std::string_view name) {
  if (std::size_t const unit = name.find_first_of("(["); unit > 0) name = name.substr(0, unit);
  std::vector<std::string> words;
  unsigned char before = ' ';
  for (unsigned char const c : name) {
    auto const in_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter > 127; };
    bool const starts = !in_word(before) || (std::isdigit(c) != 0) != (std::isdigit(before) != 0) ||
                        (std::isupper(c) != 0 && std::islower(before) != 0);
    if (in_word(c) && starts) words.emplace_back();
    if (in_word(c)) words.back() += static_cast<char>(std::tolower(c));
    before = c;
  }
  return words;
}

bool is_among(std::string_view word, std::string_view list) {
  for (std::size_t start = 0; start < list.size();) {
    std::size_t const end = std::min(list.find(' ', start), list.size());
    if (list.substr(start, end - start) == word) return true;
    start = end + 1;
  }
  return false;
}

ColumnKind column_kind(std::string_view name) {
  std::vector<std::string> const words = name_words(name);
  if (words.empty()) return ColumnKind::row_number;
  std::string const &first = words.front(), &last = words.back();
  std::string joined;
  for (std::string const& word : words) joined += word;
  if (first == "unnamed" || is_among(joined,
                                     "index idx row rowid rowno rownum rownumber rowindex rownames no nr serial seq "
                                     "edge eid edgeid edgeno edgenumber edgeindex linkid arcid recordid level0")) {
    return ColumnKind::row_number;
  }
  if (is_among(joined, "ts unixts unixtime epoch year month day week when created updated modified since snapshot") ||
      is_among(last, "timestamp timestamps stamp date datetime ts at utc") || is_among(first, "timestamp date unix") ||
      (last == "time" && is_among(first, "start end event creation created departure arrival epoch post"))) {
    return ColumnKind::timestamp;
  }
  if (is_among(joined, "time t hour step frame period")) return ColumnKind::time;
  bool const numbers_things = words.size() > 1 && is_among(last, "number no nr");
  if (numbers_things || is_among(last, "id ids uid uuid guid fid gid oid objectid osmid wayid txid"))
    return ColumnKind::id;
  if (first == "is" ||
      is_among(last,
               "key label labels name type kind class category code note notes comment comments remark remarks "
               "description title color colour") ||
      is_among(joined, "split line route layer relation status timeset")) {
    return ColumnKind::label;
  }
  return ColumnKind::other;
}

}  // namespace quadriga::io::detail
