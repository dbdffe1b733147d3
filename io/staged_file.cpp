#include "quadriga/io/staged_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace quadriga::io {
namespace {

namespace fs = std::filesystem;

std::string cannot_write(fs::path const& target, std::string const& cause = std::strerror(errno)) {
  return fmt::format("{}: cannot be written: {}", target.string(), cause);
}

/// The file that writing to `target` changes: a symbolic link is followed, not replaced.
fs::path resolve(fs::path const& target) {
  std::error_code error;
  fs::path const resolved = fs::weakly_canonical(fs::absolute(target), error);
  return error ? target : resolved;
}

fs::path beside(fs::path const& target, std::string const& ending) {
  return target.parent_path() / ("." + target.filename().string() + ending);
}

class Descriptor {
 public:
  Descriptor(fs::path const& path, int flags, fs::path const& target) : fd_(open(path.c_str(), flags, 0666)) {
    if (fd_ < 0) throw SystemError(cannot_write(target));
  }
  Descriptor(Descriptor const&) = delete;
  Descriptor& operator=(Descriptor const&) = delete;
  ~Descriptor() { close(fd_); }

  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_;
};

}  // namespace

/// An exclusive lock on a file beside the target. The kernel lifts it if the process dies.
class StagedFile::Lock {
 public:
  explicit Lock(fs::path const& target) : path_(beside(target, ".lock")) {
    // The holder removes the file as it lets go, so a lock counts only if its file still has the name.
    struct stat held {
    }, named{};
    do {
      file_.emplace(path_, O_RDWR | O_CREAT | O_CLOEXEC, target);
      if (flock(file_->get(), LOCK_EX) != 0 || fstat(file_->get(), &held) != 0) throw SystemError(cannot_write(path_));
    } while (stat(path_.c_str(), &named) != 0 || named.st_ino != held.st_ino);
  }
  Lock(Lock const&) = delete;
  Lock& operator=(Lock const&) = delete;
  ~Lock() { unlink(path_.c_str()); }

 private:
  fs::path path_;
  std::optional<Descriptor> file_;
};

void StagedFile::check(Communicator const& comm, fs::path const& target) {
  comm.agree([&] {
    if (comm.rank() != 0) return;
    fs::path const file = resolve(target);
    std::error_code absent;
    if (!target.has_filename() || fs::is_directory(file, absent)) {
      throw InputError(target.string() + ": is a folder; name a file to write");
    }
    if (fs::exists(file, absent)) {
      if (!fs::is_regular_file(file)) throw InputError(target.string() + ": is not a regular file");
      if (access(file.c_str(), W_OK) != 0) throw InputError(cannot_write(target));
    }
    std::string probe = beside(file, ".tXXXXXX").string();  // As long as the longest name that will be needed.
    int const fd = mkstemp(probe.data());
    if (fd < 0) throw InputError(cannot_write(target));
    close(fd);
    unlink(probe.c_str());
  });
}

StagedFile::StagedFile(Communicator const& comm, fs::path const& target)
    : comm_(&comm), target_(resolve(target)), path_(beside(target_, ".partial")) {
  comm.agree([&] {
    if (comm.rank() != 0) return;
    lock_ = std::make_unique<Lock>(target_);
    unlink(path_.c_str());  // What a killed run left.
    Descriptor const created(path_, O_WRONLY | O_CREAT | O_EXCL, target_);
  });
}

StagedFile::~StagedFile() {
  if (lock_) unlink(path_.c_str());
}

void write_on_first_rank(Communicator const& comm, fs::path const& target,
                         std::function<std::optional<std::string>(fs::path const&)> const& write) {
  StagedFile staged(comm, target);
  comm.agree([&] {
    if (comm.rank() != 0) return;
    if (auto const cause = write(staged.path())) throw SystemError(cannot_write(target, *cause));
  });
  staged.commit();
}

void flush_to_disk(Communicator const& comm, fs::path const& file, fs::path const& target) {
  comm.agree([&] {
    if (fsync(Descriptor(file, O_WRONLY, target).get()) != 0) throw SystemError(cannot_write(target));
  });
}

void StagedFile::commit() {
  flush_to_disk(*comm_, path_, target_);
  comm_->agree([&] {
    if (comm_->rank() != 0) return;
    if (fs::exists(target_)) fs::permissions(path_, fs::status(target_).permissions());
    if (rename(path_.c_str(), target_.c_str()) != 0) throw SystemError(cannot_write(target_));
    lock_.reset();
  });
}

}  // namespace quadriga::io
