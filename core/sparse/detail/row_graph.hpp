// The graph of a square matrix, and the ways to split it into a part for each rank. All is collective.
#pragma once

#include <optional>

#include "quadriga/core/comm/halo.hpp"
#include "quadriga/core/sparse/rows.hpp"

namespace quadriga::sparse::detail {

/// What kernels see of a RowGraph. A place is one of this rank's vertices, or after those a neighbour on another rank.
struct Links {
  Index const* offsets;
  std::int32_t const* places;
  double const* weights;  ///< Without them, each link weighs 1.
  Index const* sizes;     ///< Of the vertices.
  Index first, rows;

  /// The links by which a vertex decides. One thread goes through them, so a hub has only its first ones.
  [[nodiscard]] KOKKOS_FUNCTION IndexRange of(Index row) const {
    return {offsets[row], lesser(offsets[row + 1], offsets[row] + 512)};
  }
  [[nodiscard]] KOKKOS_FUNCTION double weight(Index link) const { return weights == nullptr ? 1 : weights[link]; }
};

/// How strongly a vertex is linked to its own part, and to the first few others.
struct Bonds {
  static constexpr int most = 8;

  KOKKOS_FUNCTION Bonds(Links const& links, std::int32_t const* all_parts, Index row) {
    IndexRange const own_links = links.of(row);
    for (Index link = own_links.first; link < own_links.end; ++link) {
      std::int32_t const place = links.places[link], part = all_parts[place];
      if (part == all_parts[row]) {
        if (place != row) own += links.weight(link);
        continue;
      }
      int i = 0;
      while (i < count && parts[i] != part) ++i;
      if (i == most) continue;
      if (i == count) weights[count++] = 0;
      parts[i] = part;
      weights[i] += links.weight(link);
    }
  }

  double own = 0, weights[most];
  std::int32_t parts[most];
  int count = 0;
};

/// A vertex for each row, and a link for each entry.
class RowGraph {
 public:
  /// Without values, a vertex's size is one more than its entries. With them it is the diagonal entry, and the other
  /// values weigh the links. It keeps views of the offsets and the values.
  RowGraph(Context const& context, Rows<double> const& matrix);

  [[nodiscard]] Context const& context() const { return *context_; }
  [[nodiscard]] Partition const& shares() const { return shares_; }
  [[nodiscard]] Vector<Index> const& offsets() const { return offsets_; }
  [[nodiscard]] Index rows() const { return length(sizes_); }
  [[nodiscard]] Index link_count() const { return length(places_); }
  [[nodiscard]] Links links() const {
    return {offsets_.data(),
            places_.data(),
            length(weights_) > 0 ? weights_.data() : nullptr,
            sizes_.data(),
            shares_.first(context_->rank()),
            rows()};
  }

  /// An array with an element at each place, which are not set.
  template <class T>
  [[nodiscard]] Vector<T> at_places() const {
    return allocate<T>("quadriga::sparse::at_places"_label, rows() + halo_->ghost_count());
  }

  /// Gives the places on other ranks the values that their owners have.
  template <class T>
  void update(Vector<T> const& values) const {
    halo_->start<T>(slice(values, 0, rows()));
    halo_->finish();
    copy(context_->exec(), slice(values, rows(), halo_->ghost_count()), halo_->ghosts<T>());
  }

 private:
  Context const* context_;
  Partition shares_;
  Vector<Index> offsets_, sizes_;
  Vector<std::int32_t> places_;
  Vector<double> weights_;
  mutable std::optional<Halo> halo_;
};

/// A part at each place of a RowGraph. Only those of the rank's own vertices need be up to date.
using Parts = Vector<std::int32_t>;

/// Equal boxes, if the matrix looks like a stencil on a grid of two or three dimensions in its natural order.
[[nodiscard]] std::optional<Parts> split_into_boxes(RowGraph const& graph, Vector<Index> const& columns);

/// Nothing if coarsening finds that the graph has no locality.
[[nodiscard]] std::optional<Parts> split_by_levels(RowGraph const& graph);

}  // namespace quadriga::sparse::detail
