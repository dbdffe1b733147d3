#include "quadriga/io/hdf5/lzf.hpp"

#ifdef QUADRIGA_HAS_LZF
#include <cerrno>
#include <limits>

#include "quadriga/io/hdf5/library.hpp"

extern "C" {
#include <lzf.h>
}

namespace quadriga::io::detail {
namespace {

/// h5py's third parameter is the size of a chunk. Other writers leave it out, and then the room is found by doubling.
std::size_t decompress_chunk(unsigned flags, std::size_t count, unsigned const* parameters, std::size_t bytes,
                             std::size_t* capacity, void** chunk) {
  if ((flags & H5Z_FLAG_REVERSE) == 0 || bytes == 0) return 0;
  for (std::size_t room = count >= 3 && parameters[2] != 0 ? parameters[2] : bytes;
       room <= std::numeric_limits<unsigned>::max(); room *= 2) {
    void* const plain = H5allocate_memory(room, false);
    if (plain == nullptr) break;
    unsigned const size = lzf_decompress(*chunk, static_cast<unsigned>(bytes), plain, static_cast<unsigned>(room));
    bool const needs_more = size == 0 && errno == E2BIG;
    H5free_memory(size > 0 ? std::exchange(*chunk, plain) : plain);
    if (size > 0) *capacity = room;
    if (!needs_more) return size;
  }
  return 0;
}

}  // namespace

void register_lzf() {
  constexpr H5Z_filter_t registered_id = 32000;
  H5Z_class2_t const filter{H5Z_CLASS_T_VERS, registered_id, 0, 1, "lzf", nullptr, nullptr, decompress_chunk};
  check(H5Zregister(&filter));
}

}  // namespace quadriga::io::detail
#else
void quadriga::io::detail::register_lzf() {}
#endif
