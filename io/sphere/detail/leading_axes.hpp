// The axes of a dataset that come before those of one map or one set of coefficients. Nothing here communicates.
#pragma once

#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/sphere/detail/planes.hpp"
#include "quadriga/io/sphere/map_metadata.hpp"

namespace quadriga::io::detail {

/// At most one of them holds components, and the others are a batch.
class LeadingAxes {
 public:
  /// Of the first `count` axes. Throws InputError if it is not known what they hold, or as choose_fields() does.
  LeadingAxes(Hdf5Object const& dataset, std::size_t count, std::vector<Index> const& fields, SkySettings const& asked,
              std::optional<Index> stored_spin);

  /// The place, among the chosen planes, of a component of a batch's `entry`.
  [[nodiscard]] Index chosen(Index entry, Index component) const {
    return field.are_scalars ? entry / inner_ % std::ssize(field.indices) : component;
  }

  /// How many fields of the dataset come before that component.
  [[nodiscard]] Index fields_before(Index entry, Index component) const {
    Index const outer = entry / inner_ / (field.are_scalars ? std::ssize(field.indices) : 1);
    return (outer * planes.count + field.indices[chosen(entry, component)]) * inner_ + entry % inner_;
  }

  std::optional<Index> batch;  ///< The number of entries, if there is an axis of them.
  std::vector<BatchAxis> batch_axes;
  Planes planes;
  FieldChoice field;

 private:
  Index inner_ = 1;  ///< The entries on the axes after that of the components.
};

}  // namespace quadriga::io::detail
