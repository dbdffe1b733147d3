#include "quadriga/core/graph/algorithms/statistics.hpp"

#include <algorithm>

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"

namespace quadriga::graph {

std::vector<Scored> top_scores(Context const& context, Graph const& graph, Vector<double> const& score, Index count) {
  auto const ids = to_host(context.exec(), own_ids(context, graph));
  auto const scores = to_host(context.exec(), score);
  auto const keep_top = [count](std::vector<Scored>& elements) {
    auto const end = elements.begin() + std::min(count, std::ssize(elements));
    std::partial_sort(elements.begin(), end, elements.end(), [](Scored const& a, Scored const& b) {
      return a.score != b.score ? a.score > b.score : a.id < b.id;
    });
    elements.erase(end, elements.end());
  };
  std::vector<Scored> own(ids.size()), all;
  for (std::size_t i = 0; i < ids.size(); ++i) own[i] = {ids[i], scores[i]};
  keep_top(own);
  for (Index place = 0; place < std::min(count, graph.ids.count()); ++place) {
    for (Scored const& element : context.comm().all_gather(place < std::ssize(own) ? own[place] : Scored{-1, 0})) {
      if (element.id >= 0) all.push_back(element);
    }
  }
  keep_top(all);
  return all;
}

double mean_over_vertices(Context const& context, Graph const& graph, Vector<double> const& values) {
  double const own = device::sum_over<double>(
      context.exec(), "quadriga::graph::sum_values"_label, length(values),
      KOKKOS_LAMBDA(Index i) { return values(i); });
  return context.comm().all_reduce(own, Reduce::sum) / static_cast<double>(graph.ids.count());
}

Index count_labels(Context const& context, Vector<Vertex> const& labels) {
  auto const wide = device::tabulate<Index>(
      context.exec(), "quadriga::graph::counted_labels"_label, length(labels),
      KOKKOS_LAMBDA(Index i) { return labels(i); });
  return VertexIds::number(context, wide).count();
}

}  // namespace quadriga::graph
