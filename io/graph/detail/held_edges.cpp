#include "quadriga/io/graph/detail/held_edges.hpp"

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/io/graph/detail/name_numbers.hpp"
#include "quadriga/io/matrix/device_items.hpp"

namespace quadriga::io::detail {
namespace {

void require_ends(Exec const& exec, Vector<Index> const& ends, std::optional<Index> count) {
  Index const last = count ? *count - 1 : std::numeric_limits<Index>::max();
  auto const wrong = find_first(
      exec, length(ends), KOKKOS_LAMBDA(Index i) { return ends(i) < 0 || ends(i) > last; });
  if (!wrong) return;
  throw InputError("edge " + std::to_string(*wrong) + " has the end " +
                   std::to_string(read_element(exec, ends, *wrong)) + ", where a whole number from 0" +
                   (count ? " and below " + std::to_string(*count) : "") + " is needed");
}

void require_sound_edges(Exec const& exec, HeldEdges const& held) {
  Index const count = length(held.sources);
  for (Index const other : {length(held.targets), held.weights ? length(*held.weights) : count}) {
    if (other != count)
      throw InputError("an array has " + std::to_string(other) + " items for " + std::to_string(count) + " edges");
  }
  require_ends(exec, held.sources, held.names ? std::optional(held.names->first.size()) : held.order);
  require_ends(exec, held.targets, held.names ? std::optional(held.names->second.size()) : held.order);
  if (auto const wrong = held.weights ? find_not_finite(exec, *held.weights) : std::nullopt)
    throw InputError("the weight of edge " + std::to_string(*wrong) + " is not finite");
}

graph::NameList both_sides(HeldEdges const& held, std::string const& suffix) {
  graph::NameList all;
  for (graph::NameList const* const side : {&held.names->first, &held.names->second}) {
    for (Index i = 0; i < side->size(); ++i) {
      require_name((*side)[i]);
      all.add(std::string((*side)[i]) + (side == &held.names->first ? "" : suffix));
    }
  }
  return all;
}

}  // namespace

graph::EdgeList list_edges(Context const& context, HeldEdges const& held, bool with_weights,
                           std::string const& suffix) {
  Exec const& exec = context.exec();
  Communicator const& comm = context.comm();
  comm.agree([&] { require_sound_edges(exec, held); });
  Vector<Index> const sources = held.sources, targets = held.targets;
  require_memory(context, {.device = 24 * static_cast<double>(length(sources))}, "the graph");
  graph::EdgeList edges;
  std::vector<Index> places;
  if (held.names) {
    graph::NameList names = comm.agree([&] { return both_sides(held, suffix); });
    edges.vertices = graph::VertexIds::named(context, graph::VertexNames::sort(comm, std::move(names), places));
  }
  auto const positions = to_device(exec, "quadriga::graph::name_positions"_label, places);
  Index const first_target = held.names ? held.names->first.size() : 0;
  edges.ends = device::tabulate<Index>(
      exec, "quadriga::graph::ends"_label, 2 * length(sources), KOKKOS_LAMBDA(Index i) {
        Index const end = i % 2 == 0 ? sources(i / 2) : first_target + targets(i / 2);
        return length(positions) > 0 ? positions(end) : end;
      });
  if (held.weights && with_weights) {
    edges.weights = allocate<double>("quadriga::graph::weights"_label, length(sources));
    copy(exec, *edges.weights, *held.weights);
  }
  exec.fence();
  return edges;
}

}  // namespace quadriga::io::detail
