// Direction-optimising search (Beamer, Asanovic and Patterson, SC 2012). Each rank keeps one bit for every vertex of
// the graph: for its own, whether it is reached, and for the others, whether it has told their owner. So a push sends a
// vertex at most once.
#include "quadriga/core/graph/algorithms/bfs.hpp"

#include <utility>

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/graph/advance.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::graph {
namespace {

struct Discover {
  static constexpr bool claims_once = true, short_messages = true;

  std::uint32_t* seen;
  std::int32_t* depths;
  Vertex* parents;
  Vertex first, end;  ///< Of this rank's vertices.
  std::int32_t depth;

  [[nodiscard]] KOKKOS_FUNCTION bool wants(Vertex target) const { return !device::has_bit(seen, target); }

  [[nodiscard]] KOKKOS_FUNCTION static Index message(Vertex source, Index /*arc*/) { return source; }

  [[nodiscard]] KOKKOS_FUNCTION bool claim(Vertex target, Index parent) const {
    if (!device::set_bit(seen, target)) return false;
    if (target >= first && target < end) (*this)(target, static_cast<Vertex>(parent));
    return true;
  }

  KOKKOS_FUNCTION void operator()(Vertex vertex, Vertex parent) const {
    depths[vertex - first] = depth;
    parents[vertex - first] = parent;
  }

  [[nodiscard]] KOKKOS_FUNCTION Discover later(int steps) const {
    return {seen, depths, parents, first, end, depth + steps};
  }
};

/// Reaches each of the `listed` vertices, or else the `only` one.
struct ReachSource {
  Discover discover;
  Vertex const* listed;
  Vertex only;

  KOKKOS_FUNCTION Vertex operator()(Index i) const {
    Vertex const source = listed != nullptr ? listed[i] : only;
    return discover.claim(source, source) ? source : -1;
  }
};

void forget_search(Exec const& exec, Discover const& start, Index words) {
  Index const rows = start.end - start.first;
  constexpr int each = runs_on_host ? 1024 : 4;
  device::for_each(
      exec, "quadriga::graph::reset_search"_label, ceil_div(std::max(rows, words), each), QUADRIGA_LAMBDA(Index part) {
        Index const first = part * each;
        for (Index i = first; i < lesser(first + each, words); ++i) start.seen[i] = 0;
        for (Index i = first; i < lesser(first + each, rows); ++i) start.depths[i] = -1;
        for (Index i = first; i < lesser(first + each, rows); ++i) start.parents[i] = -1;
      });
}

}  // namespace

struct Bfs::State {
  Context const* context;
  Index vertices, arcs;
  Vertex first;
  std::optional<Direction> direction;
  Advance advance;
  Frontier frontier, next;
  Vector<std::uint32_t> seen;
  InNeighbors in = {};
  BfsResult result = {};
  std::vector<Index> grid_sizes = {};

  /// A pull looks at every vertex, and at a fraction of the arcs that are not yet visited.
  [[nodiscard]] Index most_pushed_arcs(Index unvisited) const {
    if (direction) return direction == Direction::push ? arcs : -1;
    return std::max(unvisited / 20, vertices / 16);
  }

  void search(Vertex const* listed, Vertex only, Index count, Progress const& progress) {
    Region const region("quadriga::graph::bfs"_label);
    auto const end = static_cast<Vertex>(first + length(result.depth));
    Discover const start{seen.data(), result.depth.data(), result.parent.data(), first, end, 0};
    forget_search(context->exec(), start, length(seen));
    frontier.assign(count, ReachSource{start, listed, only});
    auto& levels = result.levels;
    levels.clear();
    result.reached = 0;

    for (Index unvisited = arcs; frontier.size() > 0;) {
      Index const done = std::ssize(levels), most = most_pushed_arcs(unvisited - frontier.arcs());
      Discover const discover = start.later(static_cast<int>(done + 1));
      if (frontier.arcs() <= most) {
        auto const pushed = advance.repeat(frontier, next, discover, most);
        levels.insert(levels.end(), pushed.begin(), pushed.end());
      } else {
        Launch const launch = advance.pull(in, frontier, next, seen, discover);
        levels.push_back({frontier.size(), frontier.arcs(), launch, Direction::pull});
        std::swap(frontier, next);
      }
      for (Level const& level : std::span(levels).subspan(done)) {
        result.reached += level.frontier;
        unvisited -= level.arcs;
      }
      if (progress) progress(result.reached, vertices);
    }

    if (context->ranks() == 1) return;
    grid_sizes.clear();
    for (Level const& level : levels) grid_sizes.push_back(level.launch.grid_size);
    context->comm().all_reduce(std::span<Index>(grid_sizes), Reduce::max);
    for (std::size_t depth = 0; depth < levels.size(); ++depth) levels[depth].launch.grid_size = grid_sizes[depth];
  }
};

Bfs::Bfs(Context const& context, Graph const& graph, LaunchOptions const& options, std::optional<Direction> direction) {
  require_launch(options);
  InNeighbors const in = direction == Direction::push ? InNeighbors() : in_neighbors(context, graph);
  Index const rows = graph.out.rows(), words = ceil_div(graph.ids.count(), 32);
  require_memory(context, {.device = static_cast<double>(32 * rows + 12 * words)}, "the search");
  state_ = std::make_unique<State>(State{&context, graph.ids.count(), graph.arcs.total(), graph.out.first, direction,
                                         Advance(context, graph, options), Frontier(context, graph),
                                         Frontier(context, graph),
                                         allocate<std::uint32_t>("quadriga::graph::seen"_label, words), in});
  state_->result.depth = allocate<std::int32_t>("quadriga::graph::depth"_label, rows);
  state_->result.parent = allocate<Vertex>("quadriga::graph::parent"_label, rows);
}

Bfs::Bfs(Bfs&&) noexcept = default;
Bfs::~Bfs() = default;

BfsResult const& Bfs::run(Vertex source, Progress const& progress) {
  require_vertex(source, state_->vertices);
  bool const owned = source >= state_->first && source - state_->first < length(state_->result.depth);
  state_->search(nullptr, source, owned ? 1 : 0, progress);
  return state_->result;
}

BfsResult const& Bfs::run(Vector<Vertex> const& own_sources) {
  state_->search(own_sources.data(), -1, length(own_sources), {});
  return state_->result;
}

std::vector<Level> Bfs::take_levels() { return std::exchange(state_->result.levels, {}); }

}  // namespace quadriga::graph
