#pragma once

#include <filesystem>
#include <thread>

#include "quadriga/io/files/descriptor.hpp"

namespace quadriga::io::detail {

/// The exclusive right to write a file, among all processes that share its folder. It ends if its holder dies.
///
/// It is a flock on the file .NAME.lock. Where the file system has no such locks, it is the existence of .NAME.claim,
/// which names its holder and is touched for as long as that lives.
class FileLock {
 public:
  enum class Wait { no, yes };

  /// Throws SystemError if the lock's file cannot be made.
  FileLock(std::filesystem::path const& target, Wait wait);
  FileLock(FileLock const&) = delete;
  FileLock& operator=(FileLock const&) = delete;
  ~FileLock();

  [[nodiscard]] bool held() const { return held_; }

  /// Whether there is a lock's file for `target`, of a process that lives or of one that was killed.
  [[nodiscard]] static bool has_traces(std::filesystem::path const& target);

 private:
  void claim(std::filesystem::path const& target, Wait wait);

  std::filesystem::path path_;
  Descriptor file_;
  bool held_ = false;
  std::jthread heartbeat_;
};

}  // namespace quadriga::io::detail
