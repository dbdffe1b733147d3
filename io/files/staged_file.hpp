#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::io {

namespace detail {
class FileLock;
}

/// A file that is written beside its target and renamed into place, so that it appears whole or not at all.
/// It holds a lock on the target until then, so that jobs which add to the same file take turns.
class StagedFile {
 public:
  /// Throws InputError on every rank if `target` could not be written. Every rank runs `trial`, if there is one, on an
  /// empty file beside the target. Collective.
  static void check(Communicator const& comm, std::filesystem::path const& target,
                    std::function<void(std::filesystem::path const&)> const& trial = {});

  /// Removes the hidden files that a killed run has left beside `target`. It neither communicates nor fails.
  static void remove_leftovers(std::filesystem::path const& target);

  /// Makes an empty file. It has no permission that the target or the file `like` lacks, if they exist. Collective.
  StagedFile(Communicator const& comm, std::filesystem::path const& target, std::filesystem::path like = {});
  StagedFile(StagedFile const&) = delete;
  StagedFile& operator=(StagedFile const&) = delete;
  /// Removes the file unless it was committed.
  ~StagedFile();

  /// Where to write.
  [[nodiscard]] std::filesystem::path const& path() const { return path_; }

  /// Whether a program that knows nothing of the lock has written the target since it was taken. Collective.
  [[nodiscard]] bool target_changed() const;

  /// Flushes the file, which every rank has closed, to disk and gives it the target's name. Collective.
  void commit() { commit_as(target_); }

  /// The same under another name in the same file system.
  void commit_as(std::filesystem::path const& name);

 private:
  using Stamp = std::array<Index, 4>;

  [[nodiscard]] Stamp stamp() const;
  void set_permissions(std::filesystem::perms added) const;

  Communicator const* comm_;
  std::filesystem::path target_, path_, like_;
  std::unique_ptr<detail::FileLock> lock_;  ///< On rank 0, until the commit.
  Stamp first_stamp_{};
};

/// Has rank 0 write a whole file by itself, which then appears whole or not at all. `write` is given where to, and
/// returns the cause if it fails. Collective.
void write_on_first_rank(Communicator const& comm, std::filesystem::path const& target,
                         std::function<std::optional<std::string>(std::filesystem::path const&)> const& write);

}  // namespace quadriga::io
