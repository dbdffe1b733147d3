#pragma once

#include <memory>
#include <span>
#include <vector>

#include "quadriga/core/runtime/communicator.hpp"
#include "quadriga/io/location.hpp"
#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::io {

namespace detail {
struct MapSource;
}

/// Maps in HDF5 or HEALPix FITS, open for reading. Every fault in the file is an InputError on every rank.
class MapFile {
 public:
  /// Reads what describes the maps. The grid, spin and ordering in `asked` replace the file's. The grid and
  /// ordering in `assumed` hold where neither says. `fields` is as FieldChoice::from takes it. Collective.
  MapFile(Context const& context, Location const& location, SkySettings const& asked = {},
          std::vector<Index> const& fields = {}, SkySettings const& assumed = {});

  [[nodiscard]] sphere::Grid const& grid() const;
  [[nodiscard]] SkySettings const& stored() const;
  [[nodiscard]] FieldChoice field() const;

  /// The length of the batch axis, if there is one.
  [[nodiscard]] std::optional<Index> batch() const;

  /// This rank's GridShare of each chosen component of an entry, one after another. Pixels without data are
  /// sphere::unseen or NaN. Collective.
  void read(Index entry, std::span<double> shares) const;

  /// The same for the first chosen component alone.
  [[nodiscard]] std::vector<double> read(Index entry = 0) const;

 private:
  void read_component(Index entry, Index component, std::span<double> share) const;
  void read_rings(Index entry, Index component, std::span<double> share) const;
  void read_scattered(Index entry, Index component, std::span<double> share) const;

  Context const* context_;
  std::string name_;
  std::shared_ptr<detail::MapSource const> source_;
  Ordering ordering_;
};

}  // namespace quadriga::io
