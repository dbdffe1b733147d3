#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::io {

/// A file that is written beside its target and renamed into place, so that it appears whole or not at all.
/// It holds a lock on the target until then, so that jobs which add to the same file take turns.
class StagedFile {
 public:
  /// Throws InputError on every rank if `target` could not be written. Collective.
  static void check(Communicator const& comm, std::filesystem::path const& target);

  /// Makes an empty file. Collective.
  StagedFile(Communicator const& comm, std::filesystem::path const& target);
  StagedFile(StagedFile const&) = delete;
  StagedFile& operator=(StagedFile const&) = delete;
  /// Removes the file unless it was committed.
  ~StagedFile();

  /// Where to write.
  [[nodiscard]] std::filesystem::path const& path() const { return path_; }

  /// Flushes the file, which every rank has closed, to disk and gives it the target's name. Collective.
  void commit();

 private:
  class Lock;

  Communicator const* comm_;
  std::filesystem::path target_, path_;
  std::unique_ptr<Lock> lock_;  ///< On rank 0, until the commit.
};

/// Has rank 0 write a whole file by itself, which then appears whole or not at all. `write` is given where to, and
/// returns the cause if it fails. Collective.
void write_on_first_rank(Communicator const& comm, std::filesystem::path const& target,
                         std::function<std::optional<std::string>(std::filesystem::path const&)> const& write);

/// Waits until what each rank has written to `file` is on the disk. An error names `target`. Collective.
void flush_to_disk(Communicator const& comm, std::filesystem::path const& file, std::filesystem::path const& target);

}  // namespace quadriga::io
