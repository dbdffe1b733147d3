#include "quadriga/io/files/file_signature.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <chrono>
#include <fstream>
#include <vector>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/io/files/location.hpp"

namespace quadriga::io {

std::string file_signature(std::filesystem::path const& file) {
  require_readable(file);
  std::uintmax_t const size = std::filesystem::file_size(file);
  if (size > std::uintmax_t{256} << 20) {
    auto const changed = std::chrono::file_clock::to_sys(std::filesystem::last_write_time(file)).time_since_epoch();
    return fmt::format("{} bytes, changed at {} s", size, std::chrono::floor<std::chrono::seconds>(changed).count());
  }
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> block(std::size_t{1} << 20);
  uLong checksum = 0;
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0) {
    checksum = crc32_z(checksum, reinterpret_cast<Bytef const*>(block.data()), stream.gcount());
  }
  if (!stream.eof()) throw InputError(file.string() + ": cannot be read to its end");
  return fmt::format("{} bytes, CRC {:08x}", size, checksum);
}

}  // namespace quadriga::io
