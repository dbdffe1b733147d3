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

std::optional<std::string> changed_attribute(Hdf5Object const& group) {
  auto const listed = nlohmann::json::parse(group.text_attribute("integers").value_or("{}"), nullptr, false);
  if (!listed.is_object()) return "integers";
  for (auto const& item : listed.items()) {
    std::optional<Index> const value = group.integer_attribute(item.key());
    if (!value || item.value() != nlohmann::json(*value)) return item.key();
  }
  return std::nullopt;
}

}  // namespace

std::uint32_t crc32_of(std::span<std::byte const> run, Index bytes_after) {
  return crc32_combine(crc32_z(0, reinterpret_cast<Bytef const*>(run.data()), run.size()), 0, bytes_after);
}

std::uint32_t combine_crc32(Communicator const& comm, std::uint32_t part) {
  std::uint32_t whole = 0;
  for (std::uint32_t const one : comm.all_gather(part)) whole ^= one;
  return whole;
}

void Checksums::add(std::string const& name, std::span<std::byte const> run, Index bytes_after) {
  own_[name] ^= crc32_of(run, bytes_after);
}

std::string Checksums::json(Communicator const& comm) const {
  std::map<std::string, std::uint32_t> whole;
  for (auto const& [name, own] : own_) whole[name] = combine_crc32(comm, own);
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
  return comm.agree([&] { return changed_attribute(group); });
}

}  // namespace quadriga::io
