// The names of the files that a run writes.
#pragma once

#include <filesystem>
#include <string>

namespace quadriga::io {

/// The absolute path of the file that writing to `target` changes: a symbolic link is followed, not replaced.
[[nodiscard]] std::filesystem::path real_path(std::filesystem::path const& target);

/// Whether two names lead to one file, which need not exist yet.
[[nodiscard]] bool is_same_file(std::filesystem::path const& one, std::filesystem::path const& other);

/// `file` with `ending` added. Where that name would be too long, a checksum takes the place of the end of the first.
[[nodiscard]] std::filesystem::path with_ending(std::filesystem::path const& file, std::string const& ending);

/// The hidden file .NAME`ending` beside `file`.
[[nodiscard]] std::filesystem::path hidden_beside(std::filesystem::path const& file, std::string const& ending);

/// The first of x.1.h5, x.2.h5 and so on that is free, for x.h5.
[[nodiscard]] std::filesystem::path spare_name(std::filesystem::path const& file);

/// The format that a name promises, as its usual extension: ".csv", ".tsv", ".txt", ".mtx", ".npy", ".fits", ".nc" or
/// ".gz". It is empty for any other name, which stands for HDF5.
[[nodiscard]] std::string promised_format(std::filesystem::path const& file);

}  // namespace quadriga::io
