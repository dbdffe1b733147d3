// The task "graph". The step "open" reads a file, or takes the sparse "matrix" or the edges "edges". "survey" says how
// a file is understood. Every other step is a command of quadriga-graph.
//
// Edges are the arrays NAME.sources, NAME.targets and perhaps NAME.weights, and with the texts of the first two names
// those arrays are places in them. Vertices are the array or the texts NAME, perhaps with NAME.weights or the count
// NAME.mask.
#include "apps/graph/graph_command.hpp"
#include "python/binding/epoch.hpp"
#include "python/binding/matrices.hpp"
#include "quadriga/core/device/launch.hpp"

namespace quadriga::python {
namespace {

graph::NameList name_list(std::vector<std::string> const& texts, IndexRange range) {
  graph::NameList names;
  for (Index i = range.first; i < range.end; ++i) names.add(texts[i]);
  return names;
}

/// A copy, in which each item has `shift` added.
template <class To, class From>
Vector<To> shifted_copy(Exec const& exec, Vector<From> const& from, Index shift = 0) {
  return device::tabulate<To>(
      exec, "quadriga::python::copy_items"_label, length(from), KOKKOS_LAMBDA(Index i) { return from(i) + shift; });
}

io::HeldEdges edges_of_matrix(Call const& call) {
  Index const rows = shares_of_rows(call, call.count("matrix.rows").value()).total(),
              columns = call.count("matrix.columns").value();
  sparse::Triplets<double> const entries = own_entries(call, "matrix");
  if (rows != columns) {
    throw InputError("matrix: a graph needs a square matrix, and this one is " + std::to_string(rows) + " x " +
                     std::to_string(columns));
  }
  return {entries.rows, entries.columns, entries.values, rows};
}

io::HeldEdges edges_named(Call const& call, std::string const& name) {
  auto const own = [&]<class T>(char const* part, T /*zero*/) {
    Array const& array = call.array(name + part);
    return to_vector<T>(call.exec, array, call.own_range(array.size()));
  };
  io::HeldEdges edges{own(".sources", Index{}), own(".targets", Index{}), {}, call.count(name + ".order")};
  if (call.find(name + ".weights") != nullptr) edges.weights = own(".weights", 0.0);
  if (call.arguments.texts.contains(name + ".sources")) {
    auto const &sources = call.arguments.texts.at(name + ".sources"),
               &targets = call.arguments.texts.at(name + ".targets");
    edges.names = {name_list(sources, {0, std::ssize(sources)}), name_list(targets, {0, std::ssize(targets)})};
  }
  for (bool const has : {edges.weights.has_value(), edges.names.has_value()}) {
    if (call.context.comm().any(has) != call.context.comm().all(has))
      throw InputError(name + ": has weights or names on only some of the ranks");
  }
  return edges;
}

class GraphTask final : public Task, private app::GraphCaller {
 public:
  std::vector<std::string> define(std::string const& step, app::Options& options) override {
    common = {};
    if (step == "open" || step == "survey") {
      input_.define(options);
      return {"verify"};
    }
    static Named<std::unique_ptr<app::Command> (*)()> const makers = [] {
      Named<std::unique_ptr<app::Command> (*)()> named;
      for (auto* const make : app::graph_commands) named[make()->help().name] = make;
      return named;
    }();
    command_ = makers.at(step)();
    dynamic_cast<app::GraphCommand&>(*command_).serve(*this);
    command_->define(options);
    // Only help is asked of a graph that is not open.
    std::vector<std::string> hidden;
    if (app::Options of_input; !is_open_) {
      app::GraphInput().define(of_input);
      for (auto const& option : of_input.list()) hidden.push_back(option.name.substr(2));
    }
    return hidden;
  }

  void run(std::string const& step, Call& call) override {
    call_ = &call;
    if (step == "survey") return survey();
    if (step == "open") return open();
    std::unique_ptr<app::Command> const command = std::move(command_);
    command->run(call.job);
    vertices_ = {};
    edges_ = {};
    if (call.answer.arrays.contains("walks") && call.context.ranks() > 1)
      merge_ranks(call.context, call.answer.arrays["walks"]);
  }

 private:
  void survey() {
    auto& counts = call_->answer.counts;
    graph::EdgeList const read = input_.survey(call_->job);
    counts["named"] = read.vertices && read.vertices->names() != nullptr ? 1 : 0;
    io::GraphReport const& report = input_.report();
    counts["source"] = report.source.number;
    counts["target"] = report.target.number;
    counts["weight"] = report.weight.number;
    counts["undirected"] = read.directed ? 0 : 1;
    for (std::string const& note : report.notes) call_->job.note(note);
  }

  void open() {
    Call& call = *call_;
    std::optional<io::HeldEdges> held;
    if (has_matrix(call, "matrix")) held = call.job.read([&] { return edges_of_matrix(call); });
    if (call.find("edges.sources") != nullptr) held = call.job.read([&] { return edges_named(call, "edges"); });
    input_.keep(call.job, held ? &*held : nullptr);
    is_open_ = true;
    graph::Graph const graph = input_.load(call.job, {std::nullopt}).front();
    call.answer.arrays["vertex_id"] = to_result(call, own_ids(call.context, graph));
    if (graph.ids.names() == nullptr) return;
    std::vector<Index> positions(call.splits() ? graph.ids.count() : graph.out.rows());
    std::iota(positions.begin(), positions.end(), call.splits() ? 0 : graph.out.first);
    graph::NameList const names = graph.ids.names()->at(call.context.comm(), positions);
    std::vector<std::string>& texts = call.answer.texts["vertex_name"];
    for (Index i = 0; i < names.size(); ++i) texts.emplace_back(names[i]);
  }

  app::GraphInput& input() override { return input_; }

  io::HeldVertices const* vertices(std::string const& name) override {
    Call const& call = *call_;
    vertices_ = {};
    if (auto const texts = call.arguments.texts.find(name); texts != call.arguments.texts.end()) {
      vertices_.names = name_list(texts->second, call.own_range(std::ssize(texts->second)));
    } else if (Array const* const ids = call.find(name)) {
      vertices_.ids = to_list<Index>(call.exec, *ids, call.own_range(ids->size()));
    } else {
      return nullptr;
    }
    if (call.context.comm().any(vertices_.names.has_value()) != call.context.comm().all(vertices_.names.has_value()))
      throw InputError(name + ": has names on only some of the ranks");
    vertices_.is_boolean = call.context.comm().any(call.count(name + ".mask").has_value());
    if (Array const* const weights = call.find(name + ".weights"))
      vertices_.weights = to_list<double>(call.exec, *weights, call.own_range(weights->size()));
    return &vertices_;
  }

  io::HeldEdges const* edges(std::string const& name) override {
    if (call_->find(name + ".sources") == nullptr) return nullptr;
    return &(edges_ = edges_named(*call_, name));
  }

  void take_column(graph::Graph const& graph, io::VertexColumn const& column) override {
    call_->answer.arrays[column.name] = std::visit(
        [&]<class T>(T const& values) {
          if constexpr (std::is_same_v<T, io::VertexLabels>) {
            return to_result(*call_, graph.ids.ids_at(call_->context, values.vertices));
          } else {
            return to_result(*call_, values);
          }
        },
        column.values);
  }

  void take_list(graph::Graph const& graph, std::string const& name, std::vector<graph::Vertex> const& list) override {
    auto const positions = to_device(call_->exec, "quadriga::graph::listed_vertices"_label, list);
    call_->answer.arrays[name] = to_array(*call_, graph.ids.ids_at(call_->context, positions));
  }

  void take_walks(graph::Graph const& graph, graph::Walks const& walks, Index count, Index width) override {
    auto const [all, is_new] = call_->answer.arrays.try_emplace("walks");
    if (is_new) {
      all->second = new_result(*call_, Element::int64, {count, width});
      if (call_->context.ranks() > 1) clear(call_->exec, all->second);
    }
    copy_into(call_->exec, all->second, walks.first * width, graph.ids.ids_at(call_->context, walks.vertices));
  }

  /// All are copies, since the caller may change them.
  void take_matrix(graph::Graph const& graph, bool is_coo,
                   std::variant<Vector<std::int32_t>, Vector<Index>> const& rows) override {
    Call& call = *call_;
    auto const take = [&]<class Row>(Vector<Row> const& sources) {
      call.answer.arrays[is_coo ? "col" : "indices"] =
          to_result(call, shifted_copy<Row>(call.exec, graph.out.neighbors));
      if (is_coo) {
        call.answer.arrays["row"] = to_result(call, sources);
        return;
      }
      // A rank's last offset is the next one's first.
      bool const is_last = !call.splits() || call.context.rank() + 1 == call.context.ranks();
      Vector<Index> const offsets = slice(graph.out.offsets, 0, graph.out.rows() + (is_last ? 1 : 0));
      Index const before = call.splits() ? graph.arcs.first(call.context.rank()) : 0;
      call.answer.arrays["indptr"] = graph.arcs.total() <= std::numeric_limits<Row>::max()
                                         ? to_result(call, shifted_copy<Row>(call.exec, offsets, before))
                                         : to_result(call, shifted_copy<Index>(call.exec, offsets, before));
    };
    std::visit(take, rows);
    if (graph.weights) call.answer.arrays["data"] = to_result(call, shifted_copy<double>(call.exec, *graph.weights));
    call.exec.fence();
  }

  void take_epoch(graph::Graph const& graph, graph::Batches const& batches,
                  graph::SampleOptions const& options) override {
    auto const key = std::pair(graph.out.neighbors.data(), graph.weights ? graph.weights->data() : nullptr);
    if (!in_arcs_.contains(key))
      in_arcs_[key] = call_->job.setup([&] { return graph::in_arcs(call_->context, graph); });
    call_->answer.task = disposable(make_epoch(ranks, graph, in_arcs_[key], batches, options));
  }

  app::GraphInput input_;
  bool is_open_ = false;
  std::map<std::pair<graph::Vertex const*, double const*>, graph::InArcs> in_arcs_;  ///< By a graph's arcs and weights.

  // Of the present step.
  std::unique_ptr<app::Command> command_;
  Call* call_ = nullptr;
  io::HeldVertices vertices_;
  io::HeldEdges edges_;
};

}  // namespace

std::shared_ptr<Task> make_graph() { return std::make_shared<GraphTask>(); }

}  // namespace quadriga::python
