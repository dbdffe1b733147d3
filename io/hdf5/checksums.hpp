#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::io {

class Hdf5Object;

/// The CRC-32 of `run`, or its part in that of a longer whole in which `bytes_after` follow it. The CRC of the whole is
/// the exclusive or of the parts.
[[nodiscard]] std::uint32_t crc32_of(std::span<std::byte const> run, Index bytes_after = 0);

/// The exclusive or of all ranks' parts. Collective.
[[nodiscard]] std::uint32_t combine_crc32(Communicator const& comm, std::uint32_t part);

/// The CRC-32 of the bytes of each of several datasets, from runs that lie on any ranks and come in any order.
class Checksums {
 public:
  /// Every rank names every dataset, if only with an empty run. `bytes_after` of the dataset follow this run.
  void add(std::string const& name, std::span<std::byte const> run = {}, Index bytes_after = 0);

  /// As a JSON object, once every byte has been added once. Collective.
  [[nodiscard]] std::string json(Communicator const& comm) const;

 private:
  std::map<std::string, std::uint32_t> own_;
};

/// The first dataset in a group that is missing or is not as its attribute `crc32` lists it, or "crc32" if that is no
/// such list; and likewise the first attribute that is not as `integers` lists it. A group without these attributes has
/// none. Each rank reads a part, in small blocks. Collective.
[[nodiscard]] std::optional<std::string> find_damage(Communicator const& comm, Hdf5Object const& group);

}  // namespace quadriga::io
