// The mean weight inside the shortest paths to a vertex is the mean, over its predecessors by their share of the paths,
// of their own mean plus their own weight. Path counts are kept as logarithms.
#include "quadriga/core/graph/algorithms/betweenness.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/device/bits.hpp"

namespace quadriga::graph {
namespace {

double inner_weight(Index vertex) { return static_cast<double>(device::split_mix(2, vertex) >> 11) * 0x1p-53; }

/// What is known at a vertex in one of several searches.
struct Arrival {
  Vertex vertex = 0;
  std::int32_t search = 0, depth = -1;
  double log_paths = 0, mean = 0;
};

class PlainSearches {
 public:
  PlainSearches(Context const& context, Graph const& graph)
      : context_(&context),
        graph_(&graph),
        offsets_(to_host(context.exec(), graph.out.offsets)),
        targets_(to_host(context.exec(), graph.out.neighbors)) {}

  /// This rank's sum of the means.
  double run(std::span<Vertex const> sources) {
    Adjacency const& out = graph_->out;
    known_.assign(sources.size() * out.rows(), {});
    for (std::int32_t search = 0; search < std::ssize(sources); ++search) {
      if (out.owns(sources[search])) arrive({sources[search], search, 0});
    }
    double total = 0;
    while (context_->comm().any(!next_.empty())) {
      std::vector<Arrival> foreign;
      for (Arrival const* const from : std::exchange(next_, {})) {
        total += from->mean;
        Arrival on{0, from->search, from->depth + 1, from->log_paths,
                   from->depth > 0 ? from->mean + inner_weight(from->vertex) : 0};
        for (Index arc = offsets_[from->vertex - out.first]; arc < offsets_[from->vertex - out.first + 1]; ++arc) {
          on.vertex = targets_[arc];
          out.owns(on.vertex) ? arrive(on) : foreign.push_back(on);
        }
      }
      auto const vertex = [](Arrival const& arrival) { return arrival.vertex; };
      for (Arrival const& on : send_to_owners(*context_, graph_->vertices, std::move(foreign), vertex)) arrive(on);
    }
    return total;
  }

 private:
  void arrive(Arrival const& on) {
    Arrival& own = known_[on.search * graph_->out.rows() + on.vertex - graph_->out.first];
    if (own.depth < 0) {
      next_.push_back(&(own = on));
    } else if (own.depth == on.depth) {
      double const ratio = std::exp(-std::abs(on.log_paths - own.log_paths));
      own.mean += (on.log_paths > own.log_paths ? 1 : ratio) / (1 + ratio) * (on.mean - own.mean);
      own.log_paths = std::max(own.log_paths, on.log_paths) + std::log1p(ratio);
    }
  }

  Context const* context_;
  Graph const* graph_;
  std::vector<Index> offsets_;
  std::vector<Vertex> targets_;
  std::vector<Arrival> known_;
  std::vector<Arrival const*> next_;
};

}  // namespace

bool verify_betweenness(Context const& context, Graph const& graph, std::vector<Vertex> const& sources,
                        Vector<double> const& centrality) {
  PlainSearches searches(context, graph);
  Index const count = std::ssize(sources);
  Index const at_once =
      std::max<Index>((context.ranks() - 1) * (Index{1} << 22) / (graph.arcs.total() + graph.ids.count()), 1);
  double sums[2] = {};
  for (Index first = 0; first < count; first += at_once) {
    sums[0] += searches.run(std::span(sources).subspan(first, std::min(at_once, count - first)));
  }
  sums[0] *= (graph.directed ? 1 : 0.5) * static_cast<double>(graph.ids.count() - 1);
  std::multiset<Index> const chosen(sources.begin(), sources.end());
  Index vertex = graph.out.first;
  for (double const value : to_host(context.exec(), centrality)) {
    auto const others = static_cast<double>(chosen.size() - chosen.count(vertex));
    sums[1] += value * std::max(others, 1.0) * inner_weight(vertex++);
  }
  context.comm().all_reduce(std::span<double>(sums), Reduce::sum);
  // A logarithm of up to 10^5 is known to 1e-11, and all terms are positive.
  return std::abs(sums[0] - sums[1]) <= 1e-9 * sums[0];
}

}  // namespace quadriga::graph
