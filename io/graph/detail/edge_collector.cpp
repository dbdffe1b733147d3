#include "quadriga/io/graph/detail/edge_collector.hpp"

#include <algorithm>
#include <utility>

namespace quadriga::io::detail {

EdgeCollector::EdgeCollector(Context const& context, std::string name, Index first_end)
    : context_(&context), memory_(context.comm()), name_(std::move(name)), first_end_(first_end) {}

void EdgeCollector::make_room(Index count, bool weighted) {
  memory_.require({.device = (weighted ? 24 : 16) * static_cast<double>(count)}, name_ + ": the graph");
  Exec const& exec = context_->exec();
  auto const ends = allocate<Index>("quadriga::graph::ends"_label, 2 * count);
  auto const weights = allocate<double>("quadriga::graph::listed_weights"_label, weighted ? count : 0);
  if (count_ > 0) copy(exec, ends, slice(ends_, 0, 2 * count_));
  if (count_ > 0 && weighted) copy(exec, weights, slice(weights_, 0, count_));
  exec.fence();
  ends_ = ends;
  weights_ = weights;
}

void EdgeCollector::add(std::span<sparse::Entry const> run, bool weighted, Index expected) {
  if (2 * (count_ + std::ssize(run)) > length(ends_)) make_room(std::max(expected, count_ + std::ssize(run)), weighted);
  constexpr Index piece = Index{1} << 18;
  Exec const& exec = context_->exec();
  if (!runs_on_host) grow(staged_, "quadriga::graph::staged_entries"_label, piece);
  for (Index first = 0; first < std::ssize(run); first += piece) {
    auto const part = run.subspan(first, std::min(piece, std::ssize(run) - first));
    if (!runs_on_host) copy(exec, staged_, part);
    sparse::Entry const* const entries = runs_on_host ? part.data() : staged_.data();
    Index* const ends = ends_.data() + 2 * count_;
    double* const weights = weighted ? weights_.data() + count_ : nullptr;
    Index const first_end = first_end_;
    Kokkos::parallel_for(
        "quadriga::graph::split_entries"_label, range(exec, std::ssize(part)), QUADRIGA_LAMBDA(Index i) {
          ends[2 * i] = entries[i].row - first_end;
          ends[2 * i + 1] = entries[i].column - first_end;
          if (weights != nullptr) weights[i] = entries[i].value;
        });
    count_ += std::ssize(part);
  }
  exec.fence();
}

graph::EdgeList EdgeCollector::finish(bool weighted) const {
  graph::EdgeList edges;
  edges.ends = count_ > 0 ? slice(ends_, 0, 2 * count_) : allocate<Index>("quadriga::graph::ends"_label, 0);
  if (weighted) edges.weights = slice(weights_, 0, count_);
  return edges;
}

}  // namespace quadriga::io::detail
