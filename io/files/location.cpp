#include "quadriga/io/files/location.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "quadriga/core/runtime/error.hpp"

namespace quadriga::io {
namespace {

std::string normal_object(std::string const& path) {
  std::string object = std::filesystem::path("/./" + path).lexically_normal().string();
  if (object.size() > 1 && object.ends_with('/')) object.pop_back();
  return object;
}

}  // namespace

Location Location::parse(std::string const& text) {
  std::size_t const split = text.rfind(":/");
  std::error_code unknown;
  if (split == std::string::npos || std::filesystem::exists(text, unknown)) return {text};
  if (std::filesystem::is_directory(text.substr(0, split + 1), unknown)) return {text};  // Its name ends with a colon.
  return {text.substr(0, split), normal_object(text.substr(split + 1))};
}

Location Location::operator/(std::string const& name) const { return {file, normal_object(object + "/" + name)}; }

std::string Location::str() const { return names_object() ? file.string() + ":" + object : file.string(); }

void require_readable(std::filesystem::path const& file) {
  if (access(file.c_str(), R_OK) != 0) {
    std::string const name = file.string(), cause = std::strerror(errno), before = name.substr(0, name.rfind(':'));
    bool const lacks_slash = before != name && access(before.c_str(), F_OK) == 0;
    throw InputError(fmt::format("{}: cannot be read: {}{}", name, cause,
                                 lacks_slash ? "; a path inside a file starts with a slash, as in FILE:/path" : ""));
  }
  if (std::filesystem::is_directory(file)) throw InputError(file.string() + ": is a folder, not a file");
  if (!std::filesystem::is_regular_file(file)) {
    throw InputError(file.string() + ": is not a regular file; each rank reads its own part, so a pipe will not do");
  }
}

}  // namespace quadriga::io
