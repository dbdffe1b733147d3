#include "quadriga/io/files/staged_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>

#include "quadriga/io/files/file_lock.hpp"
#include "quadriga/io/files/file_names.hpp"

namespace quadriga::io {
namespace {

namespace fs = std::filesystem;
using detail::cannot_write;
using detail::FileLock;

fs::path partial_of(fs::path const& file) { return hidden_beside(file, ".partial"); }

/// Makes an empty file beside `target`, and returns its name.
std::string make_probe(fs::path const& target) {
  fs::path const file = real_path(target);
  std::error_code absent;
  if (!target.has_filename() || fs::is_directory(file, absent)) {
    throw InputError(target.string() + ": is a folder; name a file to write");
  }
  if (fs::exists(file, absent) && !fs::is_regular_file(file)) {
    throw InputError(target.string() + ": is not a regular file");
  }
  if (access(file.c_str(), W_OK) != 0 && errno != ENOENT) throw InputError(cannot_write(target));
  std::string probe = hidden_beside(file, ".tXXXXXX").string();  // As long as the longest name that will be needed.
  detail::Descriptor const made(mkstemp(probe.data()));
  if (made.get() < 0) throw InputError(cannot_write(target));
  return probe;
}

}  // namespace

void StagedFile::check(Communicator const& comm, fs::path const& target,
                       std::function<void(fs::path const&)> const& trial) {
  std::string probe = comm.agree([&] { return comm.rank() == 0 ? make_probe(target) : std::string(); });
  std::optional<std::string> failure;
  if (trial) {
    comm.broadcast(probe, 0);
    try {
      trial(probe);
    } catch (SystemError const& error) {
      failure = error.what();
    }
  }
  if (comm.rank() == 0) unlink(probe.c_str());
  if (failure) throw InputError(*failure);
}

void StagedFile::remove_leftovers(fs::path const& target) {
  fs::path const file = real_path(target);
  if (std::error_code absent; !FileLock::has_traces(file) && !fs::exists(partial_of(file), absent)) return;
  try {
    FileLock const lock(file, FileLock::Wait::no);
    if (lock.held()) unlink(partial_of(file).c_str());
  } catch (SystemError const&) {
    return;  // They are another user's.
  }
}

StagedFile::StagedFile(Communicator const& comm, fs::path const& target, fs::path like)
    : comm_(&comm), target_(real_path(target)), path_(partial_of(target_)), like_(std::move(like)) {
  comm.agree([&] {
    if (comm.rank() != 0) return;
    lock_ = std::make_unique<FileLock>(target_, FileLock::Wait::yes);
    first_stamp_ = stamp();
    unlink(path_.c_str());  // What a killed run left.
    // Made by mknod, a file on Lustre has no stripes yet, so that MPI-IO can choose them. Not all systems have it.
    if (mknod(path_.c_str(), S_IFREG | 0666, 0) != 0)
      std::ignore = detail::open_for(path_, O_WRONLY | O_CREAT | O_EXCL, target);
    set_permissions(fs::perms::owner_read | fs::perms::owner_write);
  });
}

StagedFile::~StagedFile() {
  if (!lock_) return;
  std::error_code ignored;
  fs::resize_file(path_, 0, ignored);  // A file that failed to close would otherwise keep its room on the disk.
  unlink(path_.c_str());
}

StagedFile::Stamp StagedFile::stamp() const {
  struct stat status = {};
  if (stat(target_.c_str(), &status) != 0) return {};
  return {static_cast<Index>(status.st_ino), status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

bool StagedFile::target_changed() const { return comm_->any(comm_->rank() == 0 && stamp() != first_stamp_); }

void StagedFile::set_permissions(fs::perms added) const {
  std::error_code ignored;  // Some file systems have no permissions.
  std::optional<fs::perms> allowed;
  for (fs::path const& model : {target_, like_}) {
    fs::file_status const status = fs::status(model, ignored);
    if (fs::exists(status)) allowed = status.permissions() & allowed.value_or(fs::perms::mask);
  }
  if (allowed) fs::permissions(path_, *allowed | added, ignored);
}

void StagedFile::commit_as(fs::path const& name) {
  comm_->agree([&] { detail::open_for(path_, O_WRONLY, target_).sync(target_); });
  comm_->agree([&] {
    if (comm_->rank() != 0) return;
    set_permissions(fs::perms::none);
    if (rename(path_.c_str(), name.c_str()) != 0) throw SystemError(cannot_write(name));
    lock_.reset();
  });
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

}  // namespace quadriga::io
