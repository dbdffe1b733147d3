#include "quadriga/core/graph/algorithms/label_agreement.hpp"

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/device/workspace.hpp"

namespace quadriga::graph::detail {

void LabelAgreement::agree(Trees const& trees) {
  Places const places = ghosts_->places();
  auto const roots = trees.roots, labels = trees.labels;
  device::for_each(
      context_->exec(), "quadriga::graph::name_trees"_label, length(labels),
      QUADRIGA_LAMBDA(Index i) { labels(i) = places.vertex(roots(i)); });
  while (lower(trees)) {
  }
}

bool LabelAgreement::lower(Trees const& trees) {
  Exec const& exec = context_->exec();
  auto const roots = trees.roots, labels = trees.labels, least = trees.spare, own = ghosts_->own(labels);
  Index const first = owners_.first(context_->rank());

  auto const before = device::ensure(sent_keys_, "quadriga::graph::old_labels"_label, length(own));
  device::for_each(
      exec, "quadriga::graph::keep_labels"_label, length(own), QUADRIGA_LAMBDA(Index row) { before(row) = own(row); });
  router_.plan(before, owners_.offsets());
  auto const named = router_.send(before, received_keys_);
  auto const answers = device::ensure(received_labels_, "quadriga::graph::named_labels"_label, length(named));
  device::for_each(
      exec, "quadriga::graph::jump_labels"_label, length(named),
      QUADRIGA_LAMBDA(Index i) { answers(i) = own(named(i) - first); });
  copy(exec, own, router_.reply(answers, received_labels_));

  ghosts_->update(labels);
  copy(exec, least, labels);
  device::for_each(
      exec, "quadriga::graph::lower_roots"_label, length(labels), QUADRIGA_LAMBDA(Index i) {
        if (labels(i) < least(roots(i))) device::atomic_min(&least(roots(i)), labels(i));
      });
  device::for_each(
      exec, "quadriga::graph::lower_trees"_label, length(labels),
      QUADRIGA_LAMBDA(Index i) { labels(i) = least(roots(i)); });
  ghosts_->collect<Reduce::min>(labels);

  auto const told = router_.send(own, received_labels_);
  device::for_each(
      exec, "quadriga::graph::hook_labels"_label, length(told), QUADRIGA_LAMBDA(Index i) {
        if (told(i) < own(named(i) - first)) device::atomic_min(&own(named(i) - first), told(i));
      });
  Index const changed = device::sum_over(
      exec, "quadriga::graph::count_new_labels"_label, length(own),
      KOKKOS_LAMBDA(Index row) { return own(row) != before(row) ? 1 : 0; });
  return context_->comm().any(changed > 0);
}

void LabelAgreement::add_sizes(Trees const& trees) {
  Exec const& exec = context_->exec();
  auto const labels = trees.labels;
  auto const sizes = trees.sizes;
  Index const first = owners_.first(context_->rank());
  // A key is a label above a size. Those of size 0 stay on this rank.
  auto const keys = device::ensure(sent_keys_, "quadriga::graph::tree_sizes"_label, length(labels));
  device::for_each(
      exec, "quadriga::graph::pack_tree_sizes"_label, length(labels),
      QUADRIGA_LAMBDA(Index i) { keys(i) = sizes(i) > 0 ? Index{labels(i)} << 32 | sizes(i) : first << 32; });
  router_.plan(keys, owners_.offsets(), 32);
  auto const parts = router_.send(keys, received_keys_);
  zero(exec, sizes);
  device::for_each(
      exec, "quadriga::graph::add_tree_sizes"_label, length(parts), QUADRIGA_LAMBDA(Index i) {
        auto const size = static_cast<std::int32_t>(parts(i) & max_vertices);
        if (size > 0) device::atomic_add(&sizes((parts(i) >> 32) - first), size);
      });
}

}  // namespace quadriga::graph::detail
