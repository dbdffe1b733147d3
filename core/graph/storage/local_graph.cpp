// A bitmap marks the vertices that a rank names, and a vertex's place is the number of marks before its own.
#include "quadriga/core/graph/storage/local_graph.hpp"

#include "quadriga/core/graph/storage/marks.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::graph::detail {
namespace {

Marks mark_named(Exec const& exec, Adjacency const& adjacency, Index vertices) {
  auto const words = zeros<std::uint32_t>(exec, "quadriga::graph::named_bits"_label, vertices / 32 + 1);
  Index const arcs = adjacency.arcs();
  for_each(
      exec, "quadriga::graph::mark_named"_label, arcs + adjacency.rows(), QUADRIGA_LAMBDA(Index i) {
        auto const vertex = static_cast<Vertex>(i < arcs ? adjacency.neighbors(i) : adjacency.first + i - arcs);
        if (!has_bit(words.data(), vertex)) set_bit(words.data(), vertex);
      });
  return count_marks(exec, words);
}

template <class T>
Vector<T> places_of(Exec const& exec, Marks const& marks, Vector<T> const& vertices) {
  return tabulate<T>(
      exec, "quadriga::graph::places"_label, length(vertices),
      KOKKOS_LAMBDA(Index i) { return marks.below(vertices(i)); });
}

Vector<Vertex> list_marked(Exec const& exec, Marks const& marks, Index count) {
  auto vertices = allocate<Vertex>("quadriga::graph::placed_vertices"_label, count);
  for_each(
      exec, "quadriga::graph::list_named"_label, length(marks.words), QUADRIGA_LAMBDA(Index word) {
        Index place = marks.before(word);
        for (std::uint32_t left = marks.words(word); left != 0; left &= left - 1) {
          vertices(place++) = static_cast<Vertex>(32 * word + lowest_bit(left));
        }
      });
  return vertices;
}

}  // namespace

LocalGraph::LocalGraph(Context const& context, Partition const& owners, Adjacency const& adjacency)
    : context_(&context), local_(adjacency), exchange_(context) {
  if (context.ranks() == 1) return;
  Exec const& exec = context.exec();
  Index const most_ghosts = std::min(adjacency.arcs(), owners.total());
  require_memory(context, {.device = static_cast<double>(4 * adjacency.arcs() + 32 * most_ghosts + owners.total())},
                 "numbering the neighbours on other ranks");
  Marks const marks = mark_named(exec, adjacency, owners.total());
  Partition const shares(to_host(
      exec, places_of(exec, marks, to_device(exec, "quadriga::graph::first_vertices"_label, owners.offsets()))));
  local_.first = static_cast<Vertex>(shares.first(context.rank()));
  local_.neighbors = places_of(exec, marks, adjacency.neighbors);
  vertices_ = list_marked(exec, marks, shares.total());

  std::vector<Index> counts(context.ranks());
  for (int rank = 0; rank < context.ranks(); ++rank) counts[rank] = rank == context.rank() ? 0 : shares.count(rank);
  incoming_ = Partition::from_counts(counts);
  outgoing_ = context.comm().incoming(incoming_);
  auto const ghosts = allocate<Vertex>("quadriga::graph::ghosts"_label, incoming_.total());
  Index const above = incoming_.total() - local_.first;
  copy(exec, ghosts, slice(vertices_, 0, local_.first));
  copy(exec, slice(ghosts, local_.first, above), slice(vertices_, shares.total() - above, above));
  shared_ = places_of(exec, marks, deliver(context, ghosts, incoming_));
  exec.fence();
}

Vector<std::int32_t> LocalGraph::degrees(Adjacency const& adjacency) {
  auto values = allocate<std::int32_t>("quadriga::graph::degrees"_label, size());
  auto const own_values = own(values);
  auto const offsets = adjacency.offsets;
  for_each(
      context_->exec(), "quadriga::graph::measure_degrees"_label, length(own_values),
      QUADRIGA_LAMBDA(Index row) { own_values(row) = static_cast<std::int32_t>(offsets(row + 1) - offsets(row)); });
  update(values);
  return values;
}

void LocalGraph::reorder(Adjacency const& reordered, Vector<Vertex> const& moved_to) {
  auto const shared = shared_;
  Vertex const first = local_.first;
  for_each(
      context_->exec(), "quadriga::graph::move_shared"_label, length(shared),
      QUADRIGA_LAMBDA(Index i) { shared(i) = first + moved_to(shared(i) - first); });
  context_->exec().fence();
  local_ = reordered;
}

}  // namespace quadriga::graph::detail
