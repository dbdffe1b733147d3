#include "quadriga/io/graph/read_graph.hpp"

#include <algorithm>

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/graph/storage/generate.hpp"
#include "quadriga/io/files/generator.hpp"
#include "quadriga/io/graph/detail/edge_collector.hpp"
#include "quadriga/io/graph/detail/text_graph.hpp"
#include "quadriga/io/matrix/device_items.hpp"
#include "quadriga/io/matrix/entries.hpp"
#include "quadriga/io/matrix/sparse_arrays.hpp"

namespace quadriga::io {
namespace {

using graph::EdgeList;
using graph::Listing;
using graph::VertexIds;

/// The first of all ranks' `ids` that has no position.
std::optional<Index> first_missing(Context const& context, Vector<Index> const& ids, Vector<Index> const& positions) {
  std::optional<Index> own = find_first(
      context.exec(), length(ids), KOKKOS_LAMBDA(Index i) { return positions(i) < 0; });
  if (own) own = read_element(context.exec(), ids, *own);
  for (std::optional<Index> const id : context.comm().all_gather(own)) {
    if (id) return id;
  }
  return std::nullopt;
}

Vector<Index> interleaved(Exec const& exec, Vector<Index> const& sources, Vector<Index> const& targets) {
  auto ends = device::tabulate<Index>(
      exec, "quadriga::graph::ends"_label, 2 * length(sources),
      KOKKOS_LAMBDA(Index i) { return i % 2 == 0 ? sources(i / 2) : targets(i / 2); });
  exec.fence();
  return ends;
}

/// A check for a second reading of a file, which finds the line of an id that turned out to be wrong.
std::function<void(Index)> refuse(Index wrong, std::string const& cause) {
  return [wrong, cause](Index id) {
    if (id == wrong) throw LineError(cause);
  };
}

EdgeList generate(Context const& context, std::string const& input, GraphReadOptions const& options) {
  Generator const generator = Generator::parse(input, {"kronecker:SCALE", "grid:N"});
  auto* const make = generator.kind == "grid" ? graph::grid : graph::kronecker;
  return blaming(input, [&] { return make(context, generator.size.value(), {options.seed, options.weights}); });
}

/// Those options that only an edge list can take.
void require_no_table_options(std::string const& input, GraphReadOptions const& options) {
  EdgeColumnNames const& columns = options.columns;
  if (options.bipartite || !columns.source.empty() || !columns.target.empty() || !columns.weight.empty()) {
    throw InputError(input + ": is not an edge list, which --bipartite and the choice of columns are for");
  }
}

detail::IdList ids_in_hdf5(Communicator const& comm, Location const& location) {
  Hdf5Object const dataset = Hdf5Object(location).find_dataset("seeds");
  if (std::ranges::count_if(dataset.shape(), [](Index extent) { return extent > 1; }) > 1) {
    throw InputError(dataset.location().str() + ": has several rows and columns, where one list of ids is expected");
  }
  Partition const shares = Partition::even(dataset.size(), comm.size());
  // h5py and MATLAB store a truth value in one byte.
  bool const in_bytes = dataset.size() > 0 && dataset.read_bytes(0, 1).size() == 1;
  return {dataset.read<Index>(shares.first(comm.rank()), shares.count(comm.rank())), in_bytes};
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

/// Reads one file. Each format's function returns the graph as the file describes it.
class Reader {
 public:
  Reader(Context const& context, Location location, GraphReadOptions options, GraphReport& report)
      : context_(context),
        comm_(context.comm()),
        location_(std::move(location)),
        options_(std::move(options)),
        report_(&report) {}

  [[nodiscard]] EdgeList read() const {
    GraphFormat const format = comm_.agree([&] {
      if (options_.format) return *options_.format;
      return is_hdf5(location_) ? GraphFormat::hdf5 : detail::text_format(location_.file);
    });
    if (format != GraphFormat::edges && format != GraphFormat::ldbc)
      require_no_table_options(location_.str(), options_);
    switch (format) {
      case GraphFormat::edges:
        return edge_list({options_, false, {}});
      case GraphFormat::matrix_market:
        return from_matrix(read_matrix_market(context_, location_.file));
      case GraphFormat::metis:
        return from_text(1, Listing::edges_twice,
                         [&](auto const& sink) { return detail::read_metis(comm_, location_.file, sink); });
      case GraphFormat::dimacs:
        return from_text(1, Listing::edges_once,
                         [&](auto const& sink) { return detail::read_dimacs(comm_, location_.file, sink); });
      case GraphFormat::ldbc:
        return ldbc();
      case GraphFormat::hdf5:
        break;
    }
    return hdf5();
  }

 private:
  [[nodiscard]] VertexIds declared_vertices(Index count, Index first_id) const {
    if (count == 0) throw InputError(location_.str() + ": declares a graph without vertices");
    if (count > graph::max_vertices) {
      throw InputError(location_.str() + ": declares " + std::to_string(count) + " vertices, and a graph can have " +
                       std::to_string(graph::max_vertices));
    }
    graph::require_build_memory(context_, static_cast<double>(count) / comm_.size(), 0, false,
                                location_.str() + ": the graph");
    return VertexIds::consecutive(context_, first_id, count);
  }

  /// The entries that `read` gives its sink count from `first_end`.
  [[nodiscard]] EdgeList from_text(Index first_end, Listing if_undirected,
                                   std::function<detail::TextGraph(detail::EntrySink const&)> const& read) const {
    detail::EdgeCollector collector(context_, location_.str(), first_end);
    detail::TextGraph const text = read([&](std::span<sparse::Entry const> run, bool weighted, Index expected) {
      collector.add(run, weighted && options_.weights, expected);
    });
    EdgeList edges = collector.finish(text.weighted && options_.weights);
    *report_ = text.report;
    if (text.declared) edges.vertices = declared_vertices(*text.declared, 1);
    edges.directed = !text.undirected;
    if (text.undirected) edges.listing = if_undirected;
    return edges;
  }

  [[nodiscard]] EdgeList edge_list(detail::EdgeListRules const& rules) const {
    return from_text(0, Listing::edges_once,
                     [&](auto const& sink) { return detail::read_edge_list(comm_, location_.file, rules, sink); });
  }

  void require_square(Index rows, Index columns) const {
    if (rows == columns) return;
    throw InputError(location_.str() + ": a graph needs a square matrix, and this one is " + std::to_string(rows) +
                     " x " + std::to_string(columns));
  }

  [[nodiscard]] EdgeList from_matrix(Entries matrix) const {
    require_square(matrix.rows, matrix.columns);
    auto& share = matrix.share;
    if (matrix.dense) std::erase_if(share, [](sparse::Entry const& entry) { return entry.value == 0; });
    // The two arcs of a skew entry differ in weight, so the graph is directed.
    if (matrix.symmetry == Symmetry::skew) mirror(matrix);
    bool const weighted = matrix.has_values && options_.weights;
    detail::EdgeCollector collector(context_, location_.str(), 0);
    comm_.agree([&] { collector.add(share, weighted, std::ssize(share)); });
    EdgeList edges = collector.finish(weighted);
    edges.vertices = declared_vertices(matrix.rows, 1);
    edges.directed = matrix.symmetry != Symmetry::symmetric;
    if (!edges.directed) edges.listing = Listing::edges_once;
    return edges;
  }

  [[nodiscard]] EdgeList ldbc() const {
    auto const vertex_file = comm_.agree([&] {
      require_readable(location_.file);
      return detail::ldbc_vertex_file(location_.file);
    });
    if (options_.bipartite)
      throw InputError(location_.str() + ": an LDBC graph has one list of vertices, so it cannot take --bipartite");
    detail::IdList const list = detail::read_id_list(comm_, vertex_file);
    VertexIds vertices =
        VertexIds::number(context_, to_device(context_.exec(), "quadriga::graph::ids"_label, list.ids));
    if (vertices.count() == 0) throw InputError(vertex_file.string() + ": lists no vertices");
    EdgeList edges = edge_list({options_, true, {}});
    report_->notes.insert(report_->notes.end(), list.notes.begin(), list.notes.end());
    auto const positions = vertices.positions_of(context_, edges.ends);
    if (auto const id = first_missing(context_, edges.ends, positions)) {
      std::string const cause = "vertex " + std::to_string(*id) + " is not listed in " + vertex_file.string();
      std::ignore = edge_list({options_, true, refuse(*id, cause)});
      throw InputError(location_.str() + ": " + cause);
    }
    edges.ends = positions;
    edges.vertices = std::move(vertices);
    return edges;
  }

  [[nodiscard]] EdgeList hdf5() const {
    Hdf5Object const group = comm_.agree([&] { return open_matrix(location_); });
    SparseGroup const matrix = open_sparse_group(context_, group);
    require_square(matrix.rows, matrix.columns);
    Index const vertices = matrix.rows;
    EdgeList edges;
    edges.vertices = declared_vertices(vertices, 0);
    sparse::Triplets<double> arcs = read_triplets<double>(context_, matrix);
    if (matrix.values && options_.weights) edges.weights = arcs.values;
    arcs.values = {};
    require_memory(context_, {.device = 16 * double(length(arcs.rows))}, location_.str() + ": the graph");
    edges.ends = interleaved(context_.exec(), arcs.rows, arcs.columns);
    if (comm_.agree([&] { return group.integer_attribute("directed") == 0; })) {
      edges.directed = false;
      edges.listing = Listing::edges_twice;
    }
    if (comm_.agree([&] { return group.contains("vertex_id"); })) {
      auto const ids = comm_.agree([&] { return own_stored_ids(group.dataset("vertex_id"), vertices); });
      edges.vertices = VertexIds(context_, to_device(context_.exec(), "quadriga::graph::ids"_label, ids));
    }
    return edges;
  }

  [[nodiscard]] std::vector<Index> own_stored_ids(Hdf5Object const& dataset, Index vertices) const {
    if (dataset.size() != vertices) {
      throw InputError(dataset.location().str() + ": has " + std::to_string(dataset.size()) + " items for " +
                       std::to_string(vertices) + " vertices");
    }
    Partition const shares = Partition::even(vertices, comm_.size());
    Index const first = shares.first(comm_.rank());
    std::vector<Index> ids = dataset.read<Index>(first, shares.count(comm_.rank()));
    Index before = first > 0 ? dataset.read<Index>(first - 1, 1).front() : -1;
    for (Index i = 0; i < std::ssize(ids); before = ids[i++]) {
      if (ids[i] <= before) {
        throw InputError(dataset.location().str() + ": item " + std::to_string(first + i) + " is " +
                         std::to_string(ids[i]) + ", but ids must ascend and cannot be negative");
      }
    }
    return ids;
  }

  Context const& context_;
  Communicator const& comm_;
  Location location_;
  GraphReadOptions options_;
  GraphReport* report_;
};

}  // namespace

EdgeList read_graph(Context const& context, std::string const& input, GraphReadOptions const& options,
                    GraphReport* report) {
  GraphReport unread;
  bool const generated = Generator::is_named_by(input);
  if (generated) require_no_table_options(input, options);
  EdgeList edges = generated ? generate(context, input, options)
                             : Reader(context, Location::parse(input), options, report ? *report : unread).read();
  if (options.directed) edges.directed = *options.directed;
  // A generator's repeats are accidents of its draws, which Graph500 merges to the least weight.
  if (!generated && options.use == WeightUse::flows) edges.duplicates = graph::Duplicates::sum;
  if (!generated && options.use == WeightUse::stored) edges.duplicates = graph::Duplicates::refuse;
  return edges;
}

std::vector<std::string> graph_files(std::string const& input, std::optional<GraphFormat> format) {
  std::vector<std::string> files{input};
  if (format ? format == GraphFormat::ldbc : detail::is_named_as_ldbc(input)) {
    if (auto const vertices = detail::find_ldbc_vertex_file(input)) files.push_back(vertices->string());
  }
  return files;
}

Vector<Index> read_vertices(Context const& context, std::string const& input, VertexIds const& vertices,
                            std::string const& column, Notes* notes) {
  Communicator const& comm = context.comm();
  Location const location = Location::parse(input);
  bool const text = !comm.agree([&] { return is_hdf5(location); });
  if (!text && !column.empty()) throw InputError(input + ": is HDF5, where FILE:/path names the ids, and not a column");
  detail::IdList list = text ? detail::read_id_list(comm, location.file, column)
                             : comm.agree([&] { return ids_in_hdf5(comm, location); });
  std::optional<Marked> const mask = as_mask(context, location, list, vertices);
  if (mask) {
    list.notes.push_back(input + ": is taken for a mask, with an item for " +
                         (mask->are_positions ? "each vertex in the order of their ids" : "each id from 0"));
  }
  if (notes != nullptr) notes->insert(notes->end(), list.notes.begin(), list.notes.end());
  auto ids = to_device(context.exec(), "quadriga::graph::listed_ids"_label, mask ? mask->places : list.ids);
  if (mask && mask->are_positions) return ids;
  auto positions = vertices.positions_of(context, ids);
  if (auto const id = first_missing(context, ids, positions)) {
    std::string const cause = "vertex " + std::to_string(*id) + " is not in the graph";
    if (text && !mask) std::ignore = detail::read_id_list(comm, location.file, column, refuse(*id, cause));
    throw InputError(location.str() + ": " + cause);
  }
  return positions;
}

}  // namespace quadriga::io
