#include "quadriga/io/hdf5/seal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <sstream>

#include "quadriga/io/files/descriptor.hpp"
#include "quadriga/io/hdf5/checksums.hpp"

namespace quadriga::io {
namespace {

constexpr std::string_view seal_title =
    "Quadriga checkpoint in HDF5: size, CRC-32, and the ranges that it leaves out\n";

/// What is left of the bytes after the user block. The ranges may come from a damaged seal.
std::vector<ByteRange> sealed_ranges(Index size, std::vector<ByteRange> const& left_out) {
  std::vector<ByteRange> ranges;
  Index at = std::min(seal_bytes, size);
  for (ByteRange const& gap : left_out) {
    Index const first = std::clamp(gap.first, at, size);
    ranges.push_back({at, first - at});
    at = first + std::clamp<Index>(gap.count, 0, size - first);
  }
  ranges.push_back({at, size - at});
  return ranges;
}

/// Of the ranges' bytes, one range after another.
std::uint32_t crc_of_ranges(Communicator const& comm, std::filesystem::path const& file,
                            std::vector<ByteRange> const& ranges) {
  constexpr Index block_bytes = Index{1} << 20;
  Index total = 0;
  for (ByteRange const& range : ranges) total += range.count;
  Index const first = even_split(total, comm.size(), comm.rank()),
              end = even_split(total, comm.size(), comm.rank() + 1);
  std::uint32_t own = 0;
  comm.agree([&] {
    std::ifstream stream(file, std::ios::binary);
    std::vector<char> block(std::min(block_bytes, end - first));
    Index before = 0;
    for (ByteRange const& range : ranges) {
      Index const stop = std::min(end, before + range.count);
      for (Index at = std::max(first, before); at < stop; at += block_bytes) {
        Index const count = std::min(block_bytes, stop - at);
        if (!stream.seekg(range.first + at - before).read(block.data(), count)) {
          throw SystemError(file.string() + ": cannot be read to its end");
        }
        own ^= crc32_of(std::as_bytes(std::span(block).first(count)), total - at - count);
      }
      before += range.count;
    }
  });
  return combine_crc32(comm, own);
}

/// The user block that the file should have.
std::string make_seal(Communicator const& comm, std::filesystem::path const& file,
                      std::vector<ByteRange> const& left_out) {
  Index const size = comm.all_reduce(
      comm.agree([&] { return comm.rank() == 0 ? static_cast<Index>(std::filesystem::file_size(file)) : Index{0}; }),
      Reduce::max);
  std::string seal =
      fmt::format("{}{} {}\n", seal_title, size, crc_of_ranges(comm, file, sealed_ranges(size, left_out)));
  for (ByteRange const& gap : left_out) seal += fmt::format("{} {}\n", gap.first, gap.count);
  seal.resize(std::max<std::size_t>(seal.size(), seal_bytes));
  return seal;
}

}  // namespace

void write_seal(Communicator const& comm, std::filesystem::path const& file, std::vector<ByteRange> left_out) {
  if (!left_out.empty()) {
    // HDF5 marks its superblock, of version 2, while the file is open for writing. It checks that block itself.
    constexpr ByteRange flags{seal_bytes + 11, 1}, checksum{seal_bytes + 44, 4};
    left_out.push_back(flags);
    left_out.push_back(checksum);
  }
  std::ranges::sort(left_out, {}, &ByteRange::first);
  std::string const seal = make_seal(comm, file, left_out);
  comm.agree([&] {
    if (comm.rank() != 0) return;
    if (std::ssize(seal) > seal_bytes)
      throw SystemError(detail::cannot_write(file, "too many datasets are unfinished"));
    std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
    if (!stream.write(seal.data(), seal_bytes).flush()) throw SystemError(detail::cannot_write(file));
  });
}

Seal check_seal(Communicator const& comm, std::filesystem::path const& file) {
  std::string stored(seal_bytes, '\0');
  if (comm.rank() == 0) std::ifstream(file, std::ios::binary).read(stored.data(), seal_bytes);
  comm.broadcast(stored, 0);
  // Damage to the title must not pass for the lack of a seal.
  std::size_t const alike = std::inner_product(seal_title.begin(), seal_title.end(), stored.begin(), std::size_t{0},
                                               std::plus<>(), std::equal_to<>());
  if (alike < seal_title.size() / 2) return Seal::none;
  std::istringstream numbers(stored.substr(seal_title.size()));
  Index size = 0, crc = 0;
  numbers >> size >> crc;
  std::vector<ByteRange> left_out;
  for (ByteRange gap{}; numbers >> gap.first >> gap.count;) left_out.push_back(gap);
  return make_seal(comm, file, left_out) == stored ? Seal::intact : Seal::broken;
}

}  // namespace quadriga::io
