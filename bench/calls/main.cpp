// Prints the library's median seconds for each of the small calls that bench/python_package.py makes.
// Usage: bench-calls
#include <fmt/format.h>

#include "quadriga/core/graph/graph.hpp"
#include "quadriga/core/krylov/krylov.hpp"
#include "quadriga/core/optimize/optimize.hpp"
#include "quadriga/core/runtime/session.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"
#include "quadriga/core/sphere/sphere.hpp"

namespace quadriga::bench {
namespace {

void time_call(Context const& context, char const* name, std::function<void()> const& call) {
  fmt::print("{} {}\n", name, median_seconds(context, 200, call));
}

void time_solves(Context const& context) {
  sparse::Rows<double> const rows = krylov::poisson3d(context, 4);
  Vector<double> const b = krylov::constant(context, rows.shares, 1);
  krylov::SystemOptions const options{.preconditioner = krylov::Preconditioning::none};
  krylov::SystemSolver<double> solver(context, {rows, {b}}, options);
  time_call(context, "Solver.solve", [&] {
    solver.replace_vectors({b});
    solver.run();
  });
  time_call(context, "solve", [&] { std::ignore = krylov::solve<double>(context, {rows, {b}}, options); });
}

void time_graphs(Context const& context) {
  graph::Graph const graph = graph::build(context, graph::grid(context, 4));
  time_call(context, "Graph.bfs", [&] { graph::Bfs(context, graph).run(0); });
  time_call(context, "Graph.pagerank", [&] { graph::PageRank(context, graph).run(); });
}

void time_transforms(Context const& context) {
  Exec const& exec = context.exec();
  sphere::Band const band(8, 8);
  sphere::Transform transform(context, sphere::Grid::gauss(9, 18), band);
  auto const alm = zeros<sphere::Complex>(exec, "quadriga::bench::alm"_label, transform.alm_size());
  auto const map = zeros<double>(exec, "quadriga::bench::map"_label, transform.map_size());
  time_call(context, "Plan.synthesis", [&] { transform.synthesis(alm, map, 1); });
  sphere::PipelineData const data{
      .inputs = {[&](Index, std::span<double> to) { copy_bytes(exec, to.data(), map.data(), to.size_bytes()); }},
      .output = [&](Index,
                    std::span<double const> from) { copy_bytes(exec, alm.data(), from.data(), from.size_bytes()); },
      .on_device = true};
  time_call(context, "sht.analysis", [&] {
    sphere::Pipeline(context, sphere::Grid::gauss(9, 18), band, data, {.operation = sphere::Operation::analysis}).run();
  });
}

void time_search(Context const& context) {
  time_call(context, "minimize", [&] {
    optimize::Problem const problem{.bounds = {{-1}, {2}}, .formula = optimize::Expression::objective("x1^2")};
    optimize::ProblemSolver(context, problem, {.method = optimize::Method::de, .iterations = 1}).run();
  });
}

}  // namespace
}  // namespace quadriga::bench

int main() {
  using namespace quadriga;
  World const world;
  Session const session(world);
  for (auto* const time : {bench::time_solves, bench::time_graphs, bench::time_transforms, bench::time_search})
    time(session.context());
}
