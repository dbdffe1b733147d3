// Peeling (Matula and Beck, 1983): k rises to the least degree that is left, and vertices of at most that degree are
// removed, a frontier at a time, until none is left.
#include "quadriga/core/graph/algorithms/kcore.hpp"

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/graph/advance.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::graph {
namespace {

struct Peel {
  std::int32_t *degrees, *cores, *steps;
  Vertex first, end;
  std::int32_t k, step;

  [[nodiscard]] KOKKOS_FUNCTION bool owns(Vertex vertex) const { return vertex >= first && vertex < end; }
  [[nodiscard]] KOKKOS_FUNCTION static Index message(Vertex /*source*/, Index /*arc*/) { return 0; }
  [[nodiscard]] KOKKOS_FUNCTION bool wants(Vertex target) const { return !owns(target) || degrees[target - first] > k; }

  [[nodiscard]] KOKKOS_FUNCTION bool claim(Vertex target, Index /*message*/) const {
    return !owns(target) || (device::atomic_add(&degrees[target - first], -1) == k + 1 && remove(target));
  }

  [[nodiscard]] KOKKOS_FUNCTION bool remove(Vertex vertex) const {
    cores[vertex - first] = k;
    steps[vertex - first] = step;
    return true;
  }

  [[nodiscard]] KOKKOS_FUNCTION Peel later(int count) const {
    return {degrees, cores, steps, first, end, k, step + count};
  }
};

/// Starts the frontier of the next k, and returns that k.
std::int32_t peel_least(Context const& context, Frontier const& left, Frontier& frontier, Peel peel) {
  auto const vertices = left.own();
  Index const least = device::max_over(
      context.exec(), "quadriga::graph::least_degree"_label, length(vertices),
      KOKKOS_LAMBDA(Index i) { return -Index{peel.degrees[vertices(i) - peel.first]}; });
  peel.k = static_cast<std::int32_t>(-context.comm().all_reduce(least, Reduce::max));
  filter(
      left, frontier, KOKKOS_LAMBDA(Vertex vertex) { return !peel.wants(vertex) && peel.remove(vertex); });
  return peel.k;
}

void keep_unpeeled(Frontier const& from, Frontier& to, Peel const& peel) {
  filter(
      from, to, KOKKOS_LAMBDA(Vertex vertex) { return peel.wants(vertex); });
}

void start_degrees(Exec const& exec, Vector<Index> const& offsets, Vector<std::int32_t> const& degrees) {
  device::for_each(
      exec, "quadriga::graph::start_degrees"_label, length(degrees),
      QUADRIGA_LAMBDA(Index row) { degrees(row) = static_cast<std::int32_t>(offsets(row + 1) - offsets(row)); });
}

Graph graph_to_peel(Context const& context, Graph const& graph) {
  Graph simple = undirected(context, graph).graph;
  require_memory(context, {.device = 52 * static_cast<double>(graph.out.rows())}, "peeling the graph");
  return simple;
}

}  // namespace

class KCore::State {
 public:
  State(Context const& context, Graph const& graph)
      : context_(&context),
        graph_(graph_to_peel(context, graph)),
        advance_(context, graph_),
        left_(context, graph_),
        frontier_(context, graph_),
        spare_(context, graph_),
        degrees_(allocate<std::int32_t>("quadriga::graph::degrees_left"_label, graph.out.rows())),
        result_{allocate<std::int32_t>("quadriga::graph::core"_label, graph.out.rows()),
                allocate<std::int32_t>("quadriga::graph::peeling_steps"_label, graph.out.rows())} {}

  KCoreResult const& run(Progress const& progress) {
    Adjacency const& out = graph_.out;
    start_degrees(context_->exec(), out.offsets, degrees_);
    Peel peel{degrees_.data(),
              result_.core.data(),
              result_.step.data(),
              out.first,
              static_cast<Vertex>(out.first + out.rows()),
              0,
              0};
    for (left_.assign_all(); left_.size() > 0; std::swap(left_, spare_)) {
      peel.k = peel_least(*context_, left_, frontier_, peel);
      while (frontier_.size() > 0) {
        peel.step += static_cast<std::int32_t>(advance_.repeat(frontier_, spare_, peel.later(1)).size());
      }
      keep_unpeeled(left_, spare_, peel);
      if (progress) progress(graph_.ids.count() - spare_.size(), graph_.ids.count());
    }
    result_.max_core = peel.k;
    return result_;
  }

 private:
  Context const* context_;
  Graph graph_;
  Advance advance_;
  Frontier left_, frontier_, spare_;
  Vector<std::int32_t> degrees_;
  KCoreResult result_;
};

KCore::KCore(Context const& context, Graph const& graph) : state_(std::make_unique<State>(context, graph)) {}
KCore::KCore(KCore&&) noexcept = default;
KCore::~KCore() = default;

KCoreResult const& KCore::run(Progress const& progress) {
  Region const region("quadriga::graph::kcore"_label);
  return state_->run(progress);
}

}  // namespace quadriga::graph
