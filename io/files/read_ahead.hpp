#pragma once

#include <filesystem>
#include <thread>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::io {

/// Has the system read the start of a file into its cache for as long as this object lives, so that other work hides
/// the wait for the disk. It takes at most a quarter of the free memory. On several nodes it does nothing, since each
/// needs only a part of the file. Any fault is left for the reader to find.
class ReadAhead {
 public:
  /// Collective.
  ReadAhead(Communicator const& comm, std::filesystem::path const& file);

 private:
  std::jthread thread_;
};

}  // namespace quadriga::io
