#include "quadriga/core/optimize/driver/islands.hpp"

#include <algorithm>

namespace quadriga::optimize::detail {

Layout::Layout(Context const& context, Index population, Index islands)
    : context_(&context),
      all_islands_(islands),
      shares_(Partition::even(population, context.ranks())),
      exchange_(context) {
  Index first_island = 0, held = islands;
  if (!is_shared()) {
    Partition const owners = Partition::even(islands, context.ranks());
    std::vector<Index> offsets;
    for (Index const island : owners.offsets()) offsets.push_back(even_split(population, islands, island));
    shares_ = Partition(std::move(offsets));
    first_island = owners.first(context.rank());
    held = owners.count(context.rank());
  }
  Index const first_member = even_split(population, islands, first_island);
  islands_ = {.count = int(held),
              .smallest = int(population / islands),
              .larger = int(std::clamp<Index>(population % islands - first_island, 0, held)),
              .global_island = int(first_island),
              .global_member = int(first_member),
              .first_own = int(shares_.first(context.rank()) - first_member),
              .own = int(shares_.count(context.rank()))};
}

template <class T>
void Layout::keep_of_members(Transfer const& transfer, std::string const& name, Points<T> const& points) const {
  Index const dimension = points.dimension;
  Vector<T> const storage(points.data, points.count * dimension);
  std::vector<T> host = to_host(context_->exec(), storage);
  Points<T> copied = points;
  copied.data = host.data();
  std::vector<double> numbers(host.size());
  for (Index i = 0; i < points.count; ++i) {
    for (Index d = 0; d < dimension; ++d) numbers[i * dimension + d] = copied(i, d);
  }
  transfer.part(name, population() * dimension, shares_.first(context_->rank()) * dimension, numbers);
  if (!transfer.restores()) return;
  for (Index i = 0; i < points.count; ++i) {
    for (Index d = 0; d < dimension; ++d) copied(i, d) = static_cast<T>(numbers[i * dimension + d]);
  }
  copy(context_->exec(), storage, host);
  context_->exec().fence();
}

template void Layout::keep_of_members(Transfer const&, std::string const&, Points<float> const&) const;
template void Layout::keep_of_members(Transfer const&, std::string const&, Points<double> const&) const;

}  // namespace quadriga::optimize::detail
