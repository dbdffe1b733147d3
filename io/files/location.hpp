#pragma once

#include <filesystem>
#include <string>

namespace quadriga::io {

/// A file, and optionally a dataset or group inside it, written as FILE or FILE.h5:/path.
struct Location {
  std::filesystem::path file;
  std::string object = "/";  ///< Absolute, with no doubled or trailing slash.

  [[nodiscard]] static Location parse(std::string const& text);

  [[nodiscard]] bool names_object() const { return object != "/"; }

  /// The location of `name` inside this group.
  [[nodiscard]] Location operator/(std::string const& name) const;

  /// As a user would write it.
  [[nodiscard]] std::string str() const;
};

/// Throws InputError, with the cause, unless `file` is a regular file that can be read.
void require_readable(std::filesystem::path const& file);

}  // namespace quadriga::io
