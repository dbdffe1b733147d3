#include "quadriga/io/graph/read_vertices.hpp"

#include <algorithm>

#include "quadriga/core/comm/router.hpp"
#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/io/arrays/npy.hpp"
#include "quadriga/io/formats/find_matrix.hpp"
#include "quadriga/io/formats/npz.hpp"
#include "quadriga/io/graph/detail/named_ends.hpp"
#include "quadriga/io/graph/detail/text_graph.hpp"
#include "quadriga/io/graph/read_graph.hpp"

namespace quadriga::io {
namespace {

using graph::VertexIds;

/// h5py and MATLAB store a truth value in one byte.
detail::IdList ids_in_array(Communicator const& comm, ShapedArray const& array, bool is_boolean) {
  if (std::ranges::count_if(array.shape, [](Index extent) { return extent > 1; }) > 1) {
    array.items.fail("has several rows and columns, where one list of ids is expected");
  }
  Partition const shares = Partition::even(array.items.size(), comm.size());
  return {array.items.read<Index>(shares.first(comm.rank()), shares.count(comm.rank())), is_boolean};
}

/// Nothing if it is text.
std::optional<detail::IdList> ids_in_binary(Context const& context, Location const& location) {
  Communicator const& comm = context.comm();
  auto const found = find_matrix(context, location, "seeds");
  return comm.agree([&]() -> std::optional<detail::IdList> {
    if (!found && !is_hdf5(location)) return std::nullopt;
    if (!found) {
      Hdf5Object const dataset = Hdf5Object(location).find_dataset("seeds");
      return ids_in_array(comm, {Hdf5Object(dataset.location()), dataset.shape()},
                          dataset.size() > 0 && dataset.read_bytes(0, 1).size() == 1);
    }
    Location const& place = found->location;
    Bytes bytes = open_bytes(place.file);
    if (is_npz(bytes) && place.names_object()) bytes = NpzFile(place.file).bytes(place.object.substr(1));
    return ids_in_array(comm, open_npy(place, bytes), read_npy_header(place, bytes).type.ends_with("b1"));
  });
}

/// The places that a list of zeros and ones marks, if it is a mask, and whether those are positions or else ids.
struct Marked {
  std::vector<Index> places;
  bool are_positions;
};

std::optional<Marked> as_mask(Context const& context, Location const& location, detail::IdList const& list,
                              VertexIds const& vertices) {
  Communicator const& comm = context.comm();
  Partition const shares = comm.partition(std::ssize(list.ids));
  Index const size = shares.total();
  if (!comm.all(std::ranges::all_of(list.ids, [](Index id) { return id == 0 || id == 1; }))) return std::nullopt;
  // A few zeros and ones may be ids with repeats.
  if (!list.is_boolean && size <= (size == vertices.count() ? 2 : 4)) return std::nullopt;
  Index const last = read_element(context.exec(), vertices.ids_from(context, vertices.count() - 1, 1), 0);
  if (size != vertices.count() && size <= last) {
    throw InputError(location.str() + ": is a mask of " + std::to_string(size) + " items, but the graph has " +
                     std::to_string(vertices.count()) + " vertices, with ids up to " + std::to_string(last));
  }
  Marked marked{{}, size == vertices.count()};
  for (Index i = 0; i < std::ssize(list.ids); ++i) {
    if (list.ids[i] == 1) marked.places.push_back(shares.first(comm.rank()) + i);
  }
  return marked;
}

/// The list with positions for ids.
std::pair<Vector<Index>, std::vector<double>> read_list(Context const& context, std::string const& input,
                                                        VertexIds const& vertices, detail::IdListRules rules,
                                                        Notes* notes) {
  Location const location = Location::parse(input);
  std::optional<detail::IdList> binary = ids_in_binary(context, location);
  if (binary && !rules.column.empty())
    throw InputError(input + ": is not text, so FILE:/path names the ids, and not a column");
  rules.names = vertices.names();
  detail::IdList list = binary ? std::move(*binary) : detail::read_id_list(context.comm(), location.file, rules);
  bool const has_weights =
      context.comm().any(std::ranges::any_of(list.weights, [](double weight) { return weight != 1; }));
  std::optional<Marked> const mask =
      list.are_named || has_weights ? std::nullopt : as_mask(context, location, list, vertices);
  if (mask) {
    list.notes.push_back(input + ": is taken for a mask, with an item for " +
                         (mask->are_positions ? "each vertex in the order of their ids" : "each id from 0"));
  }
  if (notes != nullptr) notes->insert(notes->end(), list.notes.begin(), list.notes.end());
  auto const ids = to_device(context.exec(), "quadriga::graph::listed_ids"_label, mask ? mask->places : list.ids);
  if (rules.weights) list.weights.resize(length(ids), 1);
  if (mask && mask->are_positions) return {ids, list.weights};
  auto const positions = vertices.positions_of(context, ids);
  if (auto const id = detail::first_missing(context, ids, positions)) {
    std::string const cause = "vertex " + std::to_string(*id) + " is not in the graph";
    rules.check = [&](Index listed) {
      if (listed == *id) throw LineError(cause);
    };
    if (!binary && !mask) std::ignore = detail::read_id_list(context.comm(), location.file, rules);
    throw InputError(location.str() + ": " + cause);
  }
  return {positions, list.weights};
}

}  // namespace

std::optional<graph::Vertex> find_vertex(Context const& context, VertexIds const& vertices, std::string const& label) {
  Index position = -1;
  if (graph::NameList names; vertices.names() != nullptr) {
    names.add(label);
    position = vertices.names()->find(context.comm(), names)[0];
  } else if (auto const id = parse_integer(label)) {
    auto const ids = to_device(context.exec(), "quadriga::graph::listed_ids"_label, std::vector<Index>{*id});
    position = read_element(context.exec(), vertices.positions_of(context, ids), 0);
  }
  return position < 0 ? std::nullopt : std::optional(static_cast<graph::Vertex>(position));
}

Vector<Index> read_vertices(Context const& context, std::string const& input, VertexIds const& vertices,
                            std::string const& column, Notes* notes) {
  return read_list(context, input, vertices, {column}, notes).first;
}

Vector<double> read_vertex_weights(Context const& context, std::string const& input, graph::Graph const& graph,
                                   Notes* notes) {
  Exec const& exec = context.exec();
  auto const list = read_list(context, input, graph.ids, {.weights = true}, notes);
  if (context.comm().all(std::ranges::all_of(list.second, [](double weight) { return weight == 0; }))) {
    throw InputError(input + ": lists no vertex with a weight above 0");
  }
  Router router(context);
  router.plan(list.first, graph.vertices.offsets());
  auto const listed = router.send(list.first);
  auto const weights = router.send(to_device(exec, "quadriga::graph::listed_weights"_label, list.second));
  auto sums = zeros<double>(exec, "quadriga::graph::vertex_weights"_label, graph.out.rows());
  Index const first = graph.out.first;
  device::for_each(
      exec, "quadriga::graph::add_vertex_weights"_label, length(listed),
      QUADRIGA_LAMBDA(Index i) { device::atomic_add(&sums(listed(i) - first), weights(i)); });
  exec.fence();
  return sums;
}

Vector<Index> read_vertex_pairs(Context const& context, std::string const& input, VertexIds const& vertices,
                                GraphReport const& report, Notes* notes) {
  Exec const& exec = context.exec();
  GraphReadOptions options;
  options.weights = false;
  options.ids = vertices.names() != nullptr ? IdKind::names : IdKind::numbers;
  options.bipartite = report.target_offset || !report.target_suffix.empty();
  GraphReport own;
  graph::EdgeList const edges = read_graph(context, input, options, &own);
  // The offset and the suffix are to be the graph's.
  if (notes != nullptr) notes->insert(notes->end(), own.notes.begin(), own.notes.end() - (own.target_offset ? 1 : 0));
  auto const ends = edges.ends;
  auto const places = device::tabulate<graph::Vertex>(
      exec, "quadriga::graph::positions"_label, edges.vertices ? length(ends) : 0,
      QUADRIGA_LAMBDA(Index i) { return ends(i); });
  auto const refuse = [&](std::string_view word, std::string const& shown) {
    throw InputError(detail::place_of_word(Location::parse(input).file, word) + ": vertex " + shown +
                     " is not in the graph");
  };
  if (vertices.names() != nullptr && edges.vertices && edges.vertices->names() != nullptr) {
    graph::NameList const found = edges.vertices->labels_at(context, places);
    graph::NameList names;
    for (Index i = 0; i < found.size(); ++i)
      names.add(std::string(found[i]) + (i % 2 == 1 && own.target_suffix.empty() ? report.target_suffix : ""));
    std::vector<Index> const positions = vertices.names()->find(context.comm(), names);
    context.comm().agree([&] {
      Index const unknown = std::ranges::find(positions, -1) - positions.begin();
      if (unknown < found.size()) refuse(found[unknown], quote(found[unknown]));
    });
    return to_device(exec, "quadriga::graph::ends"_label, positions);
  }
  auto const ids = edges.vertices ? edges.vertices->ids_at(context, places) : ends;
  if (report.target_offset)
    std::ignore = detail::shift_targets(context, ids, *report.target_offset - own.target_offset.value_or(0));
  auto positions = vertices.positions_of(context, ids);
  if (auto const id = detail::first_missing(context, ids, positions)) refuse(std::to_string(*id), std::to_string(*id));
  return positions;
}

}  // namespace quadriga::io
