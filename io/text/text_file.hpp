#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "quadriga/core/runtime/communicator.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io {

/// Whether a blank line is a record, as in formats that have one line for each vertex.
enum class BlankLines { skip, parse };

/// A text file, plain or gzipped, with LF, CRLF or CR line ends and an optional byte-order mark.
/// Every rank reads the few lines of the header for itself; then each parses its own share of the body.
/// Only parse_body() communicates, so open it and read its header inside Communicator::agree.
class TextFile {
 public:
  explicit TextFile(std::filesystem::path path);
  TextFile(TextFile&&) noexcept;
  ~TextFile();

  [[nodiscard]] std::filesystem::path const& path() const { return path_; }

  /// The next line, without its end, and without moving past it. Nothing at the end of the file.
  [[nodiscard]] std::optional<std::string> peek();

  /// Moves past the line that peek() shows, so that it belongs to the header.
  void skip();

  /// The number, from 1, of the line that peek() shows.
  [[nodiscard]] Index line_number() const { return line_number_; }

  /// Throws InputError as "FILE:LINE: cause".
  [[noreturn]] void fail(Index line, std::string const& cause) const;

  /// Calls `parse(Fields&)` on the line that peek() shows, and adds file and line to a LineError.
  void parse_line(std::function<void(Fields&)> const& parse);

  /// Parses all lines after the header, shared out over ranks and threads, and returns this rank's records.
  /// Taken rank after rank, they are in the file's order. `parse(Fields&, std::vector<Record>&)` is called, from
  /// several threads, for each line that has a field, and appends to the vector or throws LineError. Comments are
  /// passed over. Collective: every rank throws the error of the first bad line.
  template <class Record, class Parse>
  [[nodiscard]] std::vector<Record> parse_body(Communicator const& comm, Parse const& parse,
                                               BlankLines blanks = BlankLines::skip) {
    std::vector<Record> records;
    std::vector<std::vector<Record>> parts(parts_per_block());
    auto const parse_part = [&](int part, std::string_view& text) {
      std::vector<Record> own = std::move(parts[part]);  // Neighbours in `parts` share a cache line.
      while (!text.empty()) {
        std::size_t const end = line_end(text);
        Fields fields(text.substr(0, end));
        if (!fields.empty() || (blanks == BlankLines::parse && !fields.is_comment())) parse(fields, own);
        text.remove_prefix(after_line_end(text, end));
      }
      parts[part] = std::move(own);
    };
    auto const collect = [&] {
      for (auto& part : parts) {
        records.insert(records.end(), part.begin(), part.end());
        part.clear();
      }
    };
    parse_blocks(comm, parse_part, collect);
    return records;
  }

 private:
  class Stream;
  /// Parses whole lines and removes them from `text`, which on a LineError starts at the line at fault.
  using ParsePart = std::function<void(int part, std::string_view& text)>;

  static int parts_per_block();
  static std::size_t line_end(std::string_view text) {
    std::size_t end = 0;
    while (end < text.size() && text[end] != '\n' && text[end] != '\r') ++end;
    return end;
  }
  static std::size_t after_line_end(std::string_view text, std::size_t end) {
    if (end == text.size()) return end;
    return end + (text[end] == '\r' && end + 1 < text.size() && text[end + 1] == '\n' ? 2 : 1);
  }
  std::string_view whole_lines(Index offset, Index least);
  void parse_blocks(Communicator const& comm, ParsePart const& parse, std::function<void()> const& collect);
  void parse_block(std::string_view block, Index offset, ParsePart const& parse);
  Index line_at(Index offset);

  std::filesystem::path path_;
  std::unique_ptr<Stream> stream_;
  Index offset_ = 0;  ///< Of the line that peek() shows, in the uncompressed text.
  Index line_number_ = 1;
};

}  // namespace quadriga::io
