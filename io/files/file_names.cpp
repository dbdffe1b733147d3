#include "quadriga/io/files/file_names.hpp"

#include <fmt/format.h>

#include "quadriga/io/hdf5/checksums.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io {

namespace fs = std::filesystem;

fs::path real_path(fs::path const& target) {
  constexpr int most_links = 40;
  std::error_code error;
  fs::path path = fs::absolute(target, error);
  // weakly_canonical() stops at a link to a file that is yet to be made.
  for (int link = 0; link < most_links && fs::is_symlink(path, error); ++link) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  fs::path const resolved = fs::weakly_canonical(path, error);
  return error ? target : resolved;
}

bool is_same_file(fs::path const& one, fs::path const& other) {
  std::error_code absent;
  return fs::equivalent(one, other, absent) || real_path(one) == real_path(other);
}

fs::path with_ending(fs::path const& file, std::string const& ending) {
  constexpr std::size_t longest_name = 255;
  std::string const name = file.filename().string();
  if (name.size() + ending.size() <= longest_name) return file.string() + ending;
  std::size_t kept = longest_name / 2;
  while (kept > 0 && (static_cast<unsigned char>(name[kept]) & 0xc0) == 0x80) --kept;  // Inside a UTF-8 character.
  std::uint32_t const checksum = crc32_of(std::as_bytes(std::span(name)));
  return file.parent_path() / fmt::format("{}-{:08x}{}", name.substr(0, kept), checksum, ending);
}

fs::path hidden_beside(fs::path const& file, std::string const& ending) {
  return with_ending(file.parent_path() / ("." + file.filename().string()), ending);
}

fs::path spare_name(fs::path const& file) {
  constexpr std::size_t longest_extension = 16;
  std::string extension = file.extension().string();
  if (extension.size() > longest_extension) extension.clear();
  fs::path const stem = extension.empty() ? file : file.parent_path() / file.stem();
  for (int number = 1;; ++number) {
    fs::path spare = with_ending(stem, fmt::format(".{}{}", number, extension));
    if (std::error_code absent; !fs::exists(fs::symlink_status(spare, absent))) return spare;
  }
}

std::string promised_format(fs::path const& file) {
  std::string const name = lower_case(file.filename().string());
  if (name.ends_with(".fit") || name.ends_with(".fts")) return ".fits";
  for (char const* extension : {".csv", ".tsv", ".txt", ".mtx", ".npy", ".fits", ".nc", ".gz"}) {
    if (name.ends_with(extension)) return extension;
  }
  return "";
}

}  // namespace quadriga::io
