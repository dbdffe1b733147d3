#pragma once

#include <filesystem>

#include "quadriga/core/runtime/communicator.hpp"
#include "quadriga/io/files/descriptor.hpp"
#include "quadriga/io/hdf5/handle.hpp"

namespace quadriga::io::detail {

/// An existing file that every rank holds open, and a name under which MPI-IO can open it too.
///
/// ROMIO takes what stands before a colon for the kind of file system, and Open MPI overruns a buffer on a long path.
/// So such a file goes by /proc/self/fd/N, where N is the same on every rank.
struct SharedFile {
  SharedFile() = default;

  /// Throws a SystemError that names `target` on every rank if any cannot open the file. Collective.
  SharedFile(Communicator const& comm, std::filesystem::path const& path, std::filesystem::path const& target);

  /// Call this only once MPI-IO has opened the file, since Lustre fixes its stripes when it is first opened so.
  /// Collective.
  void open_for_writing(Communicator const& comm, std::filesystem::path const& path,
                        std::filesystem::path const& target);

  Descriptor place;  ///< Only names the file.
  Descriptor descriptor;
  std::string name;
};

/// Properties for writing a file on the ranks of `comm`, or on this rank alone if it is null.
[[nodiscard]] Handle write_access(Communicator const* comm);

}  // namespace quadriga::io::detail
