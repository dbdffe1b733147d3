// A CRC is linear: that of the whole is the exclusive or of those of its runs, each moved past the bytes after it.
#include "quadriga/io/hdf5/checksums.hpp"

#include <zlib.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "quadriga/io/hdf5/reader.hpp"

namespace quadriga::io {
namespace {

void add_share(Communicator const& comm, Hdf5Object const& dataset, std::string const& name, Checksums& sums) {
  constexpr Index block_items = 1 << 20;
  Index const items = dataset.size(), end = even_split(items, comm.size(), comm.rank() + 1);
  sums.add(name);
  for (Index first = even_split(items, comm.size(), comm.rank()); first < end; first += block_items) {
    Index const count = std::min(block_items, end - first);
    std::vector<std::byte> const block = dataset.read_bytes(first, count);
    sums.add(name, block, (items - first - count) * (std::ssize(block) / count));
  }
}

}  // namespace

void Checksums::add(std::string const& name, std::span<std::byte const> run, Index bytes_after) {
  own_[name] ^= crc32_combine(crc32_z(0, reinterpret_cast<Bytef const*>(run.data()), run.size()), 0, bytes_after);
}

std::string Checksums::json(Communicator const& comm) const {
  std::map<std::string, std::uint32_t> whole;
  for (auto const& [name, own] : own_) {
    for (std::uint32_t const part : comm.all_gather(own)) whole[name] ^= part;
  }
  return nlohmann::json(whole).dump();
}

std::optional<std::string> find_damage(Communicator const& comm, Hdf5Object const& group) {
  std::string const stored = comm.agree([&] { return group.text_attribute("crc32").value_or("{}"); });
  auto const listed = nlohmann::json::parse(stored, nullptr, false);
  if (!listed.is_object()) return "crc32";
  Checksums sums;
  comm.agree([&] {
    for (auto const& item : listed.items()) {
      if (group.contains(item.key())) add_share(comm, group.dataset(item.key()), item.key(), sums);
    }
  });
  auto found = nlohmann::json::parse(sums.json(comm));
  for (auto const& item : listed.items()) {
    if (found[item.key()] != item.value()) return item.key();
  }
  return std::nullopt;
}

}  // namespace quadriga::io
