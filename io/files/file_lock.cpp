#include "quadriga/io/files/file_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <mutex>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/io/files/file_names.hpp"

namespace quadriga::io::detail {
namespace {

constexpr std::chrono::seconds heartbeat_period{5}, longest_silence{60};

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// Whether the holder of a claim has died: it has long been silent, or it ran on this host and is gone.
bool is_abandoned(std::filesystem::path const& claim) {
  std::ifstream stream(claim);
  pid_t process = 0;
  std::string host;
  stream >> process >> host;
  std::error_code error;
  auto const touched = std::filesystem::last_write_time(claim, error);
  if (error) return false;
  if (std::filesystem::file_time_type::clock::now() - touched > longest_silence) return true;
  if (process <= 0 || host != host_name()) return false;
  if (kill(process, 0) != 0) return errno == ESRCH;
  // A dead process that nobody has waited for still takes signals.
  return std::filesystem::exists("/proc/self/exe", error) &&
         !std::filesystem::exists(fmt::format("/proc/{}/exe", process), error) && !error;
}

void keep_touching(std::stop_token const& stop, int file) {
  std::mutex mutex;
  std::unique_lock<std::mutex> lock(mutex);
  std::condition_variable_any sleeper;
  while (!sleeper.wait_for(lock, stop, heartbeat_period, [&] { return stop.stop_requested(); })) {
    futimens(file, nullptr);
  }
}

}  // namespace

FileLock::FileLock(std::filesystem::path const& target, Wait wait) : path_(hidden_beside(target, ".lock")) {
  while (!held_) {
    file_ = open_for(path_, O_RDWR | O_CREAT, target);
    if (flock(file_.get(), wait == Wait::yes ? LOCK_EX : LOCK_EX | LOCK_NB) == 0) {
      held_ = file_.is_named(path_);  // The last holder removes the file as it lets go.
    } else if (errno == EWOULDBLOCK && wait == Wait::no) {
      return;
    } else if (errno != EINTR) {
      file_ = Descriptor();
      unlink(path_.c_str());
      claim(target, wait);
      return;
    }
  }
}

void FileLock::claim(std::filesystem::path const& target, Wait wait) {
  path_ = hidden_beside(target, ".claim");
  for (;;) {
    int const made = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (made >= 0) {
      file_ = Descriptor(made);
      break;
    }
    if (errno != EEXIST) throw SystemError(cannot_write(target));
    if (is_abandoned(path_)) {
      if (unlink(path_.c_str()) != 0 && errno != ENOENT) throw SystemError(cannot_write(path_));
    } else if (wait == Wait::no) {
      return;
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  held_ = true;
  dprintf(file_.get(), "%d %s\n", static_cast<int>(getpid()), host_name().c_str());
  heartbeat_ = std::jthread(keep_touching, file_.get());
}

FileLock::~FileLock() {
  if (held_ && file_.is_named(path_)) unlink(path_.c_str());
}

bool FileLock::has_traces(std::filesystem::path const& target) {
  std::error_code absent;
  return std::filesystem::exists(hidden_beside(target, ".lock"), absent) ||
         std::filesystem::exists(hidden_beside(target, ".claim"), absent);
}

}  // namespace quadriga::io::detail
