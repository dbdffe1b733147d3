#include "apps/graph/graph_command.hpp"
#include "quadriga/io/graph/write_results.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app {
namespace {

class BfsCommand : public GraphCommand {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"bfs", "Breadth-first search: the depth and a parent of every vertex",
            "bfs gen:kronecker:16 --source max-degree --trace -o depths.h5"};
  }

  void define(Options& options) override {
    define_input(options);
    auto const set_source = [this](std::string const& text) {
      source_id_ = io::parse_integer(text);
      if (!source_id_ && io::lower_case(text) != "max-degree") {
        throw InputError("expected a vertex id or max-degree, but found " + io::quote(text));
      }
    };
    options.custom("--source", "ID|max-degree", set_source, "The vertex to start from", "max-degree");
    options.choice("--advance", advance_, {{"auto", std::nullopt}, {"block", "block"}},
                   "How arcs are shared among threads; auto is block");
    options.choice("--direction", direction_, {{"auto", std::nullopt}, {"push", "push"}},
                   "Which way a level is searched; auto is push");
    options.integer("--grid-size", launch_.grid_size, {1, graph::max_grid_size},
                    "Blocks in each level's launch on each rank; by default, chosen for each level");
    options.integer("--block-size", launch_.block_size, {1}, "Threads in a block; on a CPU, a logical size");
    options.flag("--trace", trace_, "Print each level's frontier, edges and launch");
  }

  void run(Job& job) override {
    Context const& context = job.context();
    graph::require_launch(launch_);
    graph::Graph const graph = load(job);
    graph::Vertex const source = job.setup([&] { return find_source(context, graph); });
    graph::Bfs search = job.setup([&] { return graph::Bfs(context, graph, launch_); });
    Progress const progress = job.progress("vertices");
    graph::BfsResult const* result = nullptr;
    job.compute([&] { result = &search.run(source, progress); });

    Index const source_id = read_item(context.exec(), graph.ids.ids_from(context, source, 1), 0);
    job.summary().set("source", source_id).set("reached", result->reached);
    report_levels(job, result->levels);
    job.verify([&] { return graph::verify_bfs(context, graph, source, *result); });
    job.write([&](io::ResultFile& file) {
      io::write_bfs(file, context, graph, *result);
      file.set_integer("source", source_id);
    });
  }

 private:
  [[nodiscard]] graph::Vertex find_source(Context const& context, graph::Graph const& graph) const {
    if (!source_id_) return graph::max_degree_vertex(context, graph);
    auto const id = to_device(context.exec(), "quadriga::graph::source"_label, std::vector<Index>{*source_id_});
    Index const position = read_item(context.exec(), graph.ids.positions_of(context, id), 0);
    if (position < 0) throw InputError("--source: vertex " + std::to_string(*source_id_) + " is not in " + input());
    return static_cast<graph::Vertex>(position);
  }

  void report_levels(Job& job, std::vector<graph::Level> const& levels) const {
    std::string const direction = direction_.value_or("push");
    std::vector<Summary> entries(levels.size());
    for (std::size_t depth = 0; depth < levels.size(); ++depth) {
      auto const& [frontier, arcs, launch] = levels[depth];
      entries[depth].set("frontier", frontier).set("edges", arcs).set("direction", direction);
      entries[depth].set("grid_size", launch.grid_size).set("block_size", launch.block_size);
      if (trace_) {
        job.note("level " + std::to_string(depth) + ": frontier " + std::to_string(frontier) + ", edges " +
                 std::to_string(arcs) + ", " + direction + ", grid size " + std::to_string(launch.grid_size) +
                 ", block size " + std::to_string(launch.block_size));
      }
    }
    job.summary().set("advance", advance_.value_or("block")).set("levels", entries);
  }

  std::optional<Index> source_id_;
  std::optional<std::string> advance_, direction_;
  graph::LaunchOptions launch_;
  bool trace_ = false;
};

}  // namespace

std::unique_ptr<Command> bfs_command() { return std::make_unique<BfsCommand>(); }

}  // namespace quadriga::app
