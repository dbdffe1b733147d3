#include "quadriga/io/graph/read_graph.hpp"

#include <algorithm>

#include "quadriga/core/comm/router.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/graph/storage/generate.hpp"
#include "quadriga/io/files/generator.hpp"
#include "quadriga/io/formats/find_matrix.hpp"
#include "quadriga/io/graph/detail/alike_names.hpp"
#include "quadriga/io/graph/detail/array_graph.hpp"
#include "quadriga/io/graph/detail/document.hpp"
#include "quadriga/io/graph/detail/edge_collector.hpp"
#include "quadriga/io/graph/detail/held_edges.hpp"
#include "quadriga/io/graph/detail/named_ends.hpp"
#include "quadriga/io/graph/detail/text_graph.hpp"
#include "quadriga/io/matrix/device_items.hpp"
#include "quadriga/io/matrix/entries.hpp"
#include "quadriga/io/matrix/sparse_arrays.hpp"

namespace quadriga::io {
namespace {

using detail::target_suffix;
using graph::EdgeList;
using graph::Listing;
using graph::VertexIds;

Vector<Index> interleaved(Exec const& exec, Vector<Index> const& sources, Vector<Index> const& targets) {
  auto ends = device::tabulate<Index>(
      exec, "quadriga::graph::ends"_label, 2 * length(sources),
      KOKKOS_LAMBDA(Index i) { return i % 2 == 0 ? sources(i / 2) : targets(i / 2); });
  exec.fence();
  return ends;
}

Vector<graph::Vertex> narrowed(Exec const& exec, Vector<Index> const& positions) {
  return device::tabulate<graph::Vertex>(
      exec, "quadriga::graph::positions"_label, length(positions), KOKKOS_LAMBDA(Index i) { return positions(i); });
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
void require_no_table_options(std::string const& input, GraphReadOptions const& options, bool has_attributes = false) {
  EdgeColumnNames const& columns = options.columns;
  if (options.bipartite || !columns.source.empty() || !columns.target.empty() ||
      (!columns.weight.empty() && !has_attributes)) {
    throw InputError(input + ": is not an edge list, which --bipartite and the choice of columns are for");
  }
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
    std::optional<GraphFormat> const asked = options_.format;
    if (!asked || asked == GraphFormat::hdf5 || asked == GraphFormat::edges || asked == GraphFormat::edge_index ||
        asked == GraphFormat::adjacency_matrix) {
      if (auto binary = from_binary()) return std::move(*binary);
    }
    GraphFormat const format = comm_.agree([&] { return asked ? *asked : detail::text_format(location_.file); });
    bool const is_document = format >= GraphFormat::graphml;
    if (format != GraphFormat::edges && format != GraphFormat::ldbc)
      require_no_table_options(location_.str(), options_, is_document);
    if (is_document) {
      return from_text(0, Listing::edges_once, [&](auto const& sink) {
        return detail::read_document(comm_, location_.file, format, options_, sink);
      });
    }
    if (format == GraphFormat::edges) return table();
    if (format == GraphFormat::matrix_market) return from_matrix(read_matrix_market(context_, location_.file), 1);
    if (format == GraphFormat::ldbc) return ldbc();
    if (format == GraphFormat::hdf5) return hdf5();
    auto* const read_text = format == GraphFormat::metis ? detail::read_metis : detail::read_dimacs;
    return from_text(1, format == GraphFormat::metis ? Listing::edges_twice : Listing::edges_once,
                     [&](auto const& sink) { return read_text(comm_, location_.file, sink); });
  }

  [[nodiscard]] EdgeList from_memory(HeldEdges const& held) const {
    auto const listed = [&](std::string const& suffix) {
      bool const weighted = options_.weights && lower_case(options_.columns.weight) != "none";
      return blaming(location_.str(), [&] { return detail::list_edges(context_, held, weighted, suffix); });
    };
    EdgeList edges = listed("");
    if (comm_.all(length(edges.ends) == 0) && !held.order && !options_.vertices)
      throw InputError(location_.str() + ": holds no edges");
    report_->assumed_directed = !options_.bipartite;
    if (options_.bipartite && !held.names) return with_targets_apart(std::move(edges));
    if (held.order) edges.vertices = declared_vertices(*held.order, 0);
    if (!options_.bipartite || !detail::sides_meet(context_, edges)) return edges;
    note_target_suffix();
    return listed(target_suffix);
  }

  /// Makes the vertices those from 0 up to `count`.
  void require_vertices(EdgeList& edges, Index count) const {
    if (edges.vertices && edges.vertices->names() != nullptr) {
      throw InputError(location_.str() + ": its vertices have names, and --vertices is for ids that count from 0");
    }
    if (edges.vertices) edges.ends = edges.vertices->ids_at(context_, narrowed(context_.exec(), edges.ends));
    edges.vertices = declared_vertices(count, 0);
    if (auto const id =
            detail::first_missing(context_, edges.ends, edges.vertices->positions_of(context_, edges.ends))) {
      throw InputError(detail::place_of_word(location_.file, std::to_string(*id)) + ": vertex " + std::to_string(*id) +
                       " is not among the ids from 0 to " + std::to_string(count - 1) + " that --vertices gives");
    }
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
    detail::TextGraph text = read([&](std::span<sparse::Entry const> run, bool weighted, Index expected) {
      collector.add(run, weighted && options_.weights, expected);
    });
    EdgeList edges = collector.finish(text.weighted && options_.weights);
    *report_ = text.report;
    if (text.declared) edges.vertices = declared_vertices(*text.declared, text.first_id);
    if (text.names) detail::name_vertices(context_, std::move(*text.names), text.names_are_ids, edges);
    if (graph::VertexNames const* const names = edges.vertices ? edges.vertices->names() : nullptr) {
      if (auto const note = detail::note_on_alike_names(comm_, *names))
        report_->notes.push_back(location_.str() + ": " + *note);
    }
    if_sides_meet_ = text.if_sides_meet;
    edges.directed = !text.undirected;
    if (text.undirected) edges.listing = if_undirected;
    return edges;
  }

  [[nodiscard]] EdgeList edge_list(detail::EdgeListRules const& rules) const {
    return from_text(0, Listing::edges_once,
                     [&](auto const& sink) { return detail::read_edge_list(comm_, location_.file, rules, sink); });
  }

  [[nodiscard]] EdgeList table() const {
    EdgeList edges = edge_list({options_, options_.vertices.has_value(), {}});
    if (if_sides_meet_.empty() || !detail::sides_meet(context_, edges)) return edges;
    if (!options_.bipartite) throw InputError(location_.str() + ": " + if_sides_meet_);
    edges = {};
    edges = edge_list({options_, false, {}, target_suffix});
    note_target_suffix();
    return edges;
  }

  void note_target_suffix() const {
    report_->target_suffix = target_suffix;
    report_->notes.push_back(
        location_.str() + ": some names are in both columns, so in options and results those of the targets end in '" +
        target_suffix + "'");
  }

  [[nodiscard]] EdgeList from_arrays(detail::EdgeArrays const& arrays) const {
    GraphReadOptions plain = options_;
    plain.bipartite = false;
    require_no_table_options(location_.str(), plain, lower_case(options_.columns.weight) == "none");
    EdgeList edges = from_text(0, Listing::edges_once, [&](auto const& sink) {
      return detail::read_edge_arrays(comm_, arrays, options_, sink);
    });
    report_->assumed_directed = !options_.bipartite;
    return options_.bipartite ? with_targets_apart(std::move(edges)) : edges;
  }

  [[nodiscard]] EdgeList with_targets_apart(EdgeList edges) const {
    edges.vertices.reset();
    report_->target_offset = detail::shift_targets(context_, edges.ends);
    report_->notes.push_back(location_.str() + ": in options and results, " + std::to_string(*report_->target_offset) +
                             " is added to the ids of the targets");
    return edges;
  }

  /// HDF5, and the formats of NumPy, SciPy and MATLAB.
  [[nodiscard]] std::optional<EdgeList> from_binary() const {
    bool const is_in_hdf5 = comm_.agree([&] { return is_hdf5({location_.file}); });
    if (auto const arrays = comm_.agree([&] { return detail::find_edge_arrays(location_); }))
      return from_arrays(*arrays);
    std::optional<FoundMatrix> found = is_in_hdf5 ? std::nullopt : find_matrix(context_, location_, "A");
    if (!found) return is_in_hdf5 || location_.names_object() ? std::optional(hdf5()) : std::nullopt;
    Notes notes;
    StoredMatrix stored = std::move(*found).read(Numbers::real, &notes);
    if (auto const* const array = std::get_if<ShapedArray>(&stored)) {
      return from_arrays(
          {*array, {}, {}, {}, location_.file.stem() == "edge_index" || location_.object.ends_with("edge_index")});
    }
    require_no_table_options(location_.str(), options_);
    report_->notes = notes;
    if (auto* const entries = std::get_if<Entries>(&stored)) return from_matrix(std::move(*entries), 0);
    return from_sparse(std::get<SparseGroup>(stored));
  }

  void require_square(Index rows, Index columns) const {
    if (rows == columns) return;
    throw InputError(location_.str() + ": a graph needs a square matrix, and this one is " + std::to_string(rows) +
                     " x " + std::to_string(columns));
  }

  [[nodiscard]] EdgeList from_matrix(Entries matrix, Index first_id) const {
    require_square(matrix.rows, matrix.columns);
    auto& share = matrix.share;
    if (matrix.dense) std::erase_if(share, [](sparse::Entry const& entry) { return entry.value == 0; });
    // The two arcs of a skew entry differ in weight, so the graph is directed.
    if (matrix.symmetry == Symmetry::skew) mirror(matrix);
    bool const weighted = matrix.has_values && options_.weights;
    detail::EdgeCollector collector(context_, location_.str(), 0);
    comm_.agree([&] { collector.add(share, weighted, std::ssize(share)); });
    EdgeList edges = collector.finish(weighted);
    edges.vertices = declared_vertices(matrix.rows, first_id);
    report_->assumed_directed = matrix.symmetry == Symmetry::general;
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
    GraphReadOptions numbered = options_;
    numbered.ids = IdKind::numbers;
    EdgeList edges = edge_list({numbered, true, {}});
    report_->notes.insert(report_->notes.end(), list.notes.begin(), list.notes.end());
    auto const positions = vertices.positions_of(context_, edges.ends);
    if (auto const id = detail::first_missing(context_, edges.ends, positions)) {
      std::string const cause = "vertex " + std::to_string(*id) + " is not listed in " + vertex_file.string();
      std::ignore = edge_list({numbered, true, refuse(*id, cause)});
      throw InputError(location_.str() + ": " + cause);
    }
    edges.ends = positions;
    edges.vertices = std::move(vertices);
    return edges;
  }

  [[nodiscard]] EdgeList from_sparse(SparseGroup const& matrix) const {
    require_square(matrix.rows, matrix.columns);
    EdgeList edges;
    edges.vertices = declared_vertices(matrix.rows, 0);
    report_->assumed_directed = true;
    sparse::Triplets<double> arcs = read_triplets<double>(context_, matrix);
    if (matrix.values && options_.weights) edges.weights = arcs.values;
    arcs.values = {};
    require_memory(context_, {.device = 16 * double(length(arcs.rows))}, location_.str() + ": the graph");
    edges.ends = interleaved(context_.exec(), arcs.rows, arcs.columns);
    return edges;
  }

  [[nodiscard]] EdgeList hdf5() const {
    Hdf5Object const group = comm_.agree([&] { return open_matrix(location_); });
    if (comm_.agree([&] { return group.is_dataset(); }))
      return from_arrays(*comm_.agree([&] { return detail::find_edge_arrays(group.location()); }));
    require_no_table_options(location_.str(), options_);
    EdgeList edges = from_sparse(open_sparse_group(context_, group));
    Index const vertices = edges.vertices->count();
    report_->assumed_directed = !comm_.agree([&] { return group.has_attribute("directed"); });
    if (comm_.agree([&] { return group.integer_attribute("directed") == 0; })) {
      edges.directed = false;
      edges.listing = Listing::edges_twice;
    }
    if (comm_.agree([&] { return group.contains("vertex_name"); })) {
      auto names = comm_.agree([&] { return own_stored_names(group.dataset("vertex_name"), vertices); });
      std::vector<Index> positions;
      edges.vertices = VertexIds::named(context_, graph::VertexNames::sort(comm_, std::move(names), positions));
      if (edges.vertices->count() < vertices) throw InputError(location_.str() + ": two vertices have the same name");
      // A user's own names need not be sorted.
      edges.ends =
          Router(context_).fetch(to_device(context_.exec(), "quadriga::graph::name_positions"_label, positions),
                                 Partition::even(vertices, comm_.size()), narrowed(context_.exec(), edges.ends));
    } else if (comm_.agree([&] { return group.contains("vertex_id"); })) {
      auto const ids = comm_.agree([&] { return own_stored_ids(group.dataset("vertex_id"), vertices); });
      edges.vertices = VertexIds(context_, to_device(context_.exec(), "quadriga::graph::ids"_label, ids));
    }
    return edges;
  }

  static void require_one_each(Hdf5Object const& dataset, Index vertices) {
    if (dataset.size() == vertices) return;
    throw InputError(dataset.location().str() + ": has " + std::to_string(dataset.size()) + " items for " +
                     std::to_string(vertices) + " vertices");
  }

  [[nodiscard]] graph::NameList own_stored_names(Hdf5Object const& dataset, Index vertices) const {
    require_one_each(dataset, vertices);
    Partition const shares = Partition::even(vertices, comm_.size());
    graph::NameList names;
    for (Index const count = shares.count(comm_.rank()); names.size() < count;) {
      auto const part = dataset.read_strings(shares.first(comm_.rank()) + names.size(),
                                             std::min<Index>(count - names.size(), 1 << 16));
      if (part.empty()) throw InputError(dataset.location().str() + ": does not hold strings");
      for (std::string const& name : part) {
        blaming(dataset.location().str(), [&] { detail::require_name(name); });
        names.add(name);
      }
    }
    return names;
  }

  [[nodiscard]] std::vector<Index> own_stored_ids(Hdf5Object const& dataset, Index vertices) const {
    require_one_each(dataset, vertices);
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
  mutable std::string if_sides_meet_;
};

}  // namespace

EdgeList read_graph(Context const& context, std::string const& input, GraphReadOptions const& options,
                    GraphReport* report, HeldEdges const* held) {
  GraphReport unread;
  bool const generated = Generator::is_named_by(input);
  if (generated) require_no_table_options(input, options);
  GraphReport& found = report != nullptr ? *report : unread;
  Reader const reader(context, generated || held != nullptr ? Location{input} : Location::parse(input), options, found);
  EdgeList edges = held != nullptr ? reader.from_memory(*held)
                   : generated     ? generate(context, input, options)
                                   : reader.read();
  if (options.vertices) reader.require_vertices(edges, *options.vertices);
  if (options.directed) edges.directed = *options.directed;
  found.assumed_directed = found.assumed_directed && edges.directed && !options.directed;
  edges.keep_self_loops = options.keep_self_loops;
  edges.duplicates = duplicates_for(input, options.use);
  return edges;
}

graph::Duplicates duplicates_for(std::string const& input, WeightUse use) {
  // A generator's repeats are accidents of its draws, which Graph500 merges to the least weight.
  if (use == WeightUse::lengths || Generator::is_named_by(input)) return graph::Duplicates::min;
  return use == WeightUse::flows ? graph::Duplicates::sum : graph::Duplicates::refuse;
}

std::vector<std::string> graph_files(std::string const& input, std::optional<GraphFormat> format) {
  std::vector<std::string> files{input};
  if (format ? format == GraphFormat::ldbc : detail::is_named_as_ldbc(input)) {
    if (auto const vertices = detail::find_ldbc_vertex_file(input)) files.push_back(vertices->string());
  }
  return files;
}

}  // namespace quadriga::io
