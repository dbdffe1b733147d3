// Each rank joins its vertices and ghosts in a union-find forest, sampling first so that it can pass over the largest
// tree (Afforest: Sutton, Ben-Nun and Barak, IPDPS 2018). Then the ranks join their trees.
#include "quadriga/core/graph/algorithms/components.hpp"

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/graph/advance.hpp"
#include "quadriga/core/graph/algorithms/label_agreement.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::graph {
namespace {

/// A parent comes before its child, so a root is the first place of its tree. Whatever a thread reads as a parent is
/// or was an ancestor, so only the hooking of a root has to be atomic.
struct Forest {
  Vertex* parents;

  [[nodiscard]] KOKKOS_FUNCTION Vertex root(Vertex place) const {
    for (Vertex parent = parents[place]; parent != place;) {
      Vertex const grandparent = parents[parent];
      if (grandparent != parent) parents[place] = grandparent;
      place = parent;
      parent = grandparent;
    }
    return place;
  }

  KOKKOS_FUNCTION void join(Vertex a, Vertex b) const {
    for (a = root(a), b = root(b); a != b;) {
      Vertex const low = lesser(a, b), high = greater(a, b);
      Vertex const found = device::atomic_compare_exchange(&parents[high], high, low);
      if (found == high) return;
      a = root(found);
      b = low;
    }
  }

  // As a visitor, it joins the ends of every arc.
  [[nodiscard]] KOKKOS_FUNCTION Index message(Vertex source, Index /*arc*/) const { return parents[source]; }
  [[nodiscard]] KOKKOS_FUNCTION bool wants(Vertex target, Index parent) const { return parents[target] != parent; }
  [[nodiscard]] KOKKOS_FUNCTION bool claim(Vertex target, Index parent) const {
    join(target, static_cast<Vertex>(parent));
    return false;
  }
  static constexpr bool claims_once = true;
};

/// Joins each vertex to its first and its last neighbour.
void join_samples(Exec const& exec, Adjacency const& local, Index places, Forest const& forest) {
  device::for_each(
      exec, "quadriga::graph::plant_forest"_label, places, QUADRIGA_LAMBDA(Index i) {
        auto const place = static_cast<Vertex>(i);
        bool const has_arcs = local.owns(place) && local.degree(place) > 0;
        forest.parents[place] = has_arcs ? lesser(place, local.neighbors(local.first_arc(place))) : place;
      });
  device::for_each(
      exec, "quadriga::graph::join_samples"_label, local.rows(), QUADRIGA_LAMBDA(Index row) {
        auto const place = static_cast<Vertex>(local.first + row);
        Index const first = local.offsets(row), end = local.offsets(row + 1);
        if (first < end && local.neighbors(first) > place) forest.join(place, local.neighbors(first));
        if (first + 1 < end) forest.join(place, local.neighbors(end - 1));
      });
}

constexpr int voters = 128;

struct Roots {
  Vertex elements[voters];
};

/// Leaves the root that is commonest among the ends of some arcs in the low half of `vote`.
void find_giant(Exec const& exec, Adjacency const& local, Forest const& forest, device::Counter* vote) {
  device::launch_blocks<Roots>(
      exec, "quadriga::graph::find_giant"_label, {}, QUADRIGA_LAMBDA(device::Block const& block, Roots& roots) {
        for (int i = block.thread; i < voters; i += block.threads) {
          roots.elements[i] =
              local.arcs() > 0 ? forest.root(local.neighbors(device::split_mix(0, i) % local.arcs())) : 0;
        }
        block.sync();
        for (int i = block.thread; i < voters; i += block.threads) {
          device::Counter count = 0;
          for (Vertex const other : roots.elements) count += other == roots.elements[i] ? 1 : 0;
          device::atomic_max(vote, count << 32 | roots.elements[i]);
        }
      });
}

/// An arc out of the giant tree may be passed over if its reverse is on this rank too.
struct PickUnjoined {
  Adjacency local;
  Forest forest;
  device::Counter const* vote;
  bool symmetric;

  KOKKOS_FUNCTION Vertex operator()(Index row) const {
    auto const place = static_cast<Vertex>(local.first + row);
    if (local.degree(place) < 3) return -1;
    Vertex const root = forest.root(place);
    if (root != place) forest.parents[place] = root;
    return symmetric && root == static_cast<Vertex>(*vote & max_vertices) ? -1 : place;
  }
};

/// Sets each place's root, and counts the own vertices of each tree.
void label_trees(Exec const& exec, Adjacency const& local, Forest const& forest, device::Counter const* vote,
                 Vector<Vertex> const& roots, Vector<std::int32_t> const& sizes) {
  zero(exec, sizes);
  device::launch_blocks<device::Unshared>(
      exec, "quadriga::graph::label_trees"_label, device::shape_for(exec, length(roots)),
      QUADRIGA_LAMBDA(device::Block const& block, device::Unshared&) {
        IndexRange const own = device::block_range(block, length(roots));
        if (own.first == own.end) return;
        Vertex const giant = forest.root(static_cast<Vertex>(*vote & max_vertices));
        std::int32_t in_giant = 0;
        for (Index i = own.first + block.thread; i < own.end; i += block.threads) {
          Vertex const root = roots(i) = forest.root(static_cast<Vertex>(i));
          if (!local.owns(static_cast<Vertex>(i))) continue;
          if (root == giant) {
            ++in_giant;
          } else {
            device::atomic_add(&sizes(root), 1);
          }
        }
        device::Warp const warp(block);
        in_giant = warp.sum(in_giant);
        if (warp.leads() && in_giant > 0) device::atomic_add(&sizes(giant), in_giant);
      });
}

void measure_components(Context const& context, Vector<std::int32_t> const& sizes, ComponentsResult& result) {
  Index const count = device::sum_over(
      context.exec(), "quadriga::graph::count_components"_label, length(sizes),
      KOKKOS_LAMBDA(Index i) { return sizes(i) > 0 ? 1 : 0; });
  Index const largest = device::max_over(
      context.exec(), "quadriga::graph::largest_component"_label, length(sizes),
      KOKKOS_LAMBDA(Index i) { return Index{sizes(i)}; });
  result.count = context.comm().all_reduce(count, Reduce::sum);
  result.largest = context.comm().all_reduce(largest, Reduce::max);
}

/// The graph in terms of places, so that an advance sees no other rank.
Graph by_places(Context const& context, Graph graph, detail::LocalGraph const& ghosts) {
  require_memory(context, {.device = (context.ranks() == 1 ? 36 : 96) * static_cast<double>(ghosts.size())},
                 "finding the components");
  graph.out = ghosts.local();
  return graph;
}

}  // namespace

class Components::State {
 public:
  State(Context const& context, Graph const& graph)
      : context_(&context),
        ghosts_(context, graph.vertices, graph.out),
        local_(by_places(context, graph, ghosts_)),
        advance_(context, local_),
        unjoined_(context, local_),
        unused_(context, local_),
        agreement_(context, graph, ghosts_),
        vote_(allocate<device::Counter>("quadriga::graph::giant_vote"_label, 1)) {
    trees_.spare = allocate<Vertex>("quadriga::graph::forest"_label, ghosts_.size());
    trees_.roots = trees_.labels = allocate<Vertex>("quadriga::graph::component"_label, ghosts_.size());
    trees_.sizes = allocate<std::int32_t>("quadriga::graph::component_sizes"_label, ghosts_.size());
    if (context.ranks() > 1) trees_.roots = allocate<Vertex>("quadriga::graph::roots"_label, ghosts_.size());
    result_.component = ghosts_.own(trees_.labels);
  }

  ComponentsResult const& run() {
    Exec const& exec = context_->exec();
    Adjacency const& local = local_.out;
    Forest const forest{trees_.spare.data()};
    bool const alone = context_->ranks() == 1;
    zero(exec, vote_);
    join_samples(exec, local, ghosts_.size(), forest);
    find_giant(exec, local, forest, vote_.data());
    unjoined_.assign(local.rows(), PickUnjoined{local, forest, vote_.data(), alone && !local_.directed});
    advance_(unjoined_, unused_, forest);
    label_trees(exec, local, forest, vote_.data(), trees_.roots, trees_.sizes);
    if (!alone) {  // On one rank the roots are the labels.
      agreement_.agree(trees_);
      agreement_.add_sizes(trees_);
    }
    measure_components(*context_, trees_.sizes, result_);
    return result_;
  }

 private:
  Context const* context_;
  detail::LocalGraph ghosts_;
  Graph local_;
  Advance advance_;
  Frontier unjoined_, unused_;
  detail::LabelAgreement agreement_;
  Vector<device::Counter> vote_;
  detail::Trees trees_;
  ComponentsResult result_;
};

Components::Components(Context const& context, Graph const& graph) : state_(std::make_unique<State>(context, graph)) {}
Components::Components(Components&&) noexcept = default;
Components::~Components() = default;

ComponentsResult const& Components::run() {
  Region const region("quadriga::graph::components"_label);
  return state_->run();
}

}  // namespace quadriga::graph
