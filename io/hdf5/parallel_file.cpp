#include "quadriga/io/hdf5/parallel_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>

#include "quadriga/core/comm/striping.hpp"
#include "quadriga/io/hdf5/library.hpp"

namespace quadriga::io::detail {

SharedFile::SharedFile(Communicator const& comm, std::filesystem::path const& path, std::filesystem::path const& target)
    : name(path.string()) {
  constexpr std::size_t longest_plain_path = 200;
  comm.agree([&] {
    int const opened = open(path.c_str(), O_PATH | O_CLOEXEC);
    if (opened < 0 && errno == ENOENT && comm.rank() > 0) {
      throw SystemError(cannot_write(
          target, fmt::format("rank {} does not see its folder; name one that all nodes share", comm.rank())));
    }
    if (opened < 0) throw SystemError(cannot_write(target));
    place = Descriptor(opened);
  });
  if (comm.size() == 1 || comm.all(name.size() <= longest_plain_path && name.find(':') == std::string::npos)) return;
  for (;;) {
    int const highest = comm.all_reduce(place.get(), Reduce::max);
    if (comm.all(place.get() == highest)) break;
    comm.agree([&] {
      if (place.get() == highest) return;
      int const copy = fcntl(place.get(), F_DUPFD_CLOEXEC, highest);
      if (copy < 0) throw SystemError(cannot_write(target));
      place = Descriptor(copy);
    });
  }
  name = fmt::format("/proc/self/fd/{}", place.get());
}

void SharedFile::open_for_writing(Communicator const& comm, std::filesystem::path const& path,
                                  std::filesystem::path const& target) {
  comm.agree([&] { descriptor = open_for(path, O_RDWR, target); });
}

Handle write_access(Communicator const* comm) {
  Handle access = file_access();
  // In the format of HDF5 1.8 all metadata have checksums, and a small group takes a fraction of the time and room.
  check(H5Pset_libver_bounds(access.get(), H5F_LIBVER_V18, H5F_LIBVER_LATEST));
  // With no buffer a full disk fails the write itself, and not the closing, from which HDF5 does not recover.
  check(H5Pset_sieve_buf_size(access.get(), 0));
  if (comm != nullptr && comm->size() > 1) {
    check(H5Pset_fapl_mpio(access.get(), comm->handle(), StripingHints(comm->size()).get()));
  } else {
    shrink_metadata_cache(access);
  }
  return access;
}

}  // namespace quadriga::io::detail
