#include "quadriga/io/files/read_ahead.hpp"

#include <fcntl.h>

#include <algorithm>

#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/io/files/descriptor.hpp"

namespace quadriga::io {

ReadAhead::ReadAhead(Communicator const& comm, std::filesystem::path const& file) {
  constexpr Index step = Index{1} << 17;  // Linux's usual window, beyond which it cuts a request short.
  std::error_code unreadable;
  auto const size = static_cast<double>(std::filesystem::file_size(file, unreadable));
  if (comm.node().size() < comm.size() || unreadable || size <= 8 * step) return;
  auto const end = static_cast<Index>(std::min(size, free_host_bytes() / 4));
  thread_ =
      std::jthread([file, end, first = comm.rank() * step, stride = comm.size() * step](std::stop_token const& stop) {
        detail::Descriptor const opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
        for (Index at = first; at < end && !stop.stop_requested(); at += stride) {
          if (posix_fadvise(opened.get(), at, step, POSIX_FADV_WILLNEED) != 0) return;
        }
      });
}

}  // namespace quadriga::io
