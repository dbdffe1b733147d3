// Level-synchronous search that pushes from the frontier. Each rank keeps one bit for every vertex of the graph: for
// its own, whether it is reached, and for the others, whether it has told their owner. So a vertex is sent at most
// once.
#include "quadriga/core/graph/bfs.hpp"

#include <string>
#include <utility>

#include "quadriga/core/graph/advance.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::graph {
namespace {

struct Discover {
  std::uint32_t* seen;
  std::int32_t* depths;
  Vertex* parents;
  Vertex first, end;  ///< Of this rank's vertices.
  std::int32_t depth;

  [[nodiscard]] KOKKOS_FUNCTION static std::uint32_t bit(Vertex vertex) { return 1U << (vertex & 31); }

  [[nodiscard]] KOKKOS_FUNCTION bool wants(Vertex target) const { return (seen[target >> 5] & bit(target)) == 0; }

  [[nodiscard]] KOKKOS_FUNCTION static Index message(Vertex source, Index /*arc*/) { return source; }

  [[nodiscard]] KOKKOS_FUNCTION bool claim(Vertex target, Index parent) const {
    if ((Kokkos::atomic_fetch_or(&seen[target >> 5], bit(target)) & bit(target)) != 0) return false;
    if (target >= first && target < end) {
      depths[target - first] = depth;
      parents[target - first] = static_cast<Vertex>(parent);
    }
    return true;
  }
};

/// Leaves only the source reached.
void reset(Exec const& exec, Discover const& start, Index words, Vertex source) {
  Index const rows = start.end - start.first;
  Kokkos::parallel_for(
      "quadriga::graph::reset_search"_label, range(exec, std::max(rows, words)), KOKKOS_LAMBDA(Index i) {
        if (i < words) start.seen[i] = i == source >> 5 ? Discover::bit(source) : 0;
        if (i >= rows) return;
        bool const is_source = start.first + i == source;
        start.depths[i] = is_source ? 0 : -1;
        start.parents[i] = is_source ? source : -1;
      });
}

}  // namespace

struct Bfs::State {
  Context const* context;
  Index vertices;
  Vertex first;
  Advance advance;
  Frontier frontier, next;
  Vector<std::uint32_t> seen;
  BfsResult result;
  std::vector<Index> grid_sizes;
};

Bfs::Bfs(Context const& context, Graph const& graph, LaunchOptions const& options) {
  Index const rows = graph.out.rows(), words = ceil_div(graph.ids.count(), 32);
  require_memory(context, {.device = static_cast<double>(16 * rows + 4 * words)}, "the search");
  BfsResult result;
  result.depth = allocate<std::int32_t>("quadriga::graph::depth"_label, rows);
  result.parent = allocate<Vertex>("quadriga::graph::parent"_label, rows);
  state_ = std::make_unique<State>(State{&context,
                                         graph.ids.count(),
                                         graph.out.first,
                                         Advance(context, graph, options),
                                         Frontier(context, graph),
                                         Frontier(context, graph),
                                         allocate<std::uint32_t>("quadriga::graph::seen"_label, words),
                                         result,
                                         {}});
}

Bfs::Bfs(Bfs&&) noexcept = default;
Bfs::~Bfs() = default;

BfsResult const& Bfs::run(Vertex source, Progress const& progress) {
  Region const region("quadriga::graph::bfs"_label);
  auto& [context, vertices, first, advance, frontier, next, seen, result, grid_sizes] = *state_;
  if (source < 0 || source >= vertices) {
    throw InputError("vertex " + std::to_string(source) + " is outside a graph of " + std::to_string(vertices));
  }
  auto const end = static_cast<Vertex>(first + length(result.depth));
  Discover discover{seen.data(), result.depth.data(), result.parent.data(), first, end, 0};
  reset(context->exec(), discover, length(seen), source);
  result.levels.clear();
  result.reached = 0;
  grid_sizes.clear();

  for (frontier.assign(source); frontier.size() > 0; std::swap(frontier, next)) {
    ++discover.depth;
    Launch const launch = advance(frontier, next, discover);
    result.levels.push_back({frontier.size(), frontier.arcs(), launch});
    grid_sizes.push_back(launch.grid_size);
    result.reached += frontier.size();
    if (progress) progress(result.reached, vertices);
  }

  context->comm().all_reduce(std::span<Index>(grid_sizes), Reduce::max);
  for (std::size_t depth = 0; depth < grid_sizes.size(); ++depth) {
    result.levels[depth].launch.grid_size = grid_sizes[depth];
  }
  return state_->result;
}

}  // namespace quadriga::graph
