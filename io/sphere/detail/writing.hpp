// What the writers of maps, coefficients, spectra and winds share. All is collective.
#pragma once

#include <memory>

#include "quadriga/io/sphere/detail/item_runs.hpp"
#include "quadriga/io/sphere/results.hpp"

namespace quadriga::io::detail {

/// Adds a piece, or lengthens the last one if it follows on from that both in the file and in memory.
template <class T>
void append(std::vector<Piece<T>>& pieces, Index first, std::span<T const> values) {
  if (!pieces.empty()) {
    Piece<T>& last = pieces.back();
    if (last.first + std::ssize(last.values) == first && last.values.data() + last.values.size() == values.data()) {
      last.values = {last.values.data(), last.values.size() + values.size()};
      return;
    }
  }
  if (!values.empty()) pieces.push_back({first, values});
}

/// This rank's pixels of some components, in the order in which a file has them.
class PlacedMaps {
 public:
  PlacedMaps(Context const& context, SkyLayout const& layout, std::span<double const> maps, Index components = 1);

  /// In equal parts, each of which has these runs.
  [[nodiscard]] std::span<double const> values() const { return values_; }
  [[nodiscard]] std::vector<ItemRun> const& runs() const { return runs_; }

  /// Of one component, in a dataset that holds `planes` such maps before it.
  [[nodiscard]] std::vector<Piece<double>> pieces(Index component, Index planes) const;

 private:
  void put_in_nested_order(Context const& context, sphere::Grid const& grid);

  Index components_, map_items_;
  std::span<double const> values_;
  std::unique_ptr<double[]> copy_;
  std::vector<ItemRun> runs_;
};

/// Throws InputError if the layout stores floats, and a finite value is too large for one.
void require_storable(Context const& context, SkyLayout const& layout, std::span<double const> values);

/// The extents of one map on a regular grid.
[[nodiscard]] std::vector<Index> map_extents(SkyLayout const& layout);

/// Writes /latitude of a regular grid, and /longitude if the layout's axes have them.
void write_coordinates(ResultFile& file, SkyLayout const& layout);

/// Sets the attributes of the band, the grid and the batch.
void describe(ResultFile& file, SkyLayout const& layout);

}  // namespace quadriga::io::detail
