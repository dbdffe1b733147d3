// The snippets, headers and names in the manual of version 0.1, as that manual has them.
// Its whole program is examples/library.
#include <quadriga/core/graph/advance.hpp>
#include <quadriga/core/krylov/matrices.hpp>
#include <quadriga/core/krylov/preconditioner.hpp>
#include <quadriga/core/krylov/solver.hpp>
#include <quadriga/core/optimize/built_in.hpp>
#include <quadriga/core/optimize/expression.hpp>
#include <quadriga/core/optimize/fit.hpp>
#include <quadriga/core/optimize/formula.hpp>
#include <quadriga/core/optimize/functor.hpp>
#include <quadriga/core/optimize/lennard_jones.hpp>
#include <quadriga/core/optimize/model.hpp>
#include <quadriga/core/optimize/objective.hpp>
#include <quadriga/core/optimize/optimizer.hpp>
#include <quadriga/core/optimize/options.hpp>
#include <quadriga/core/optimize/state.hpp>
#include <quadriga/core/runtime/session.hpp>
#include <quadriga/core/sphere/analysis.hpp>
#include <quadriga/core/sphere/batch_stream.hpp>
#include <quadriga/core/sphere/coefficients.hpp>
#include <quadriga/core/sphere/fields.hpp>

namespace example {

using namespace quadriga;
using namespace quadriga::graph;

/// Adds `change` to the count at the target of each arc. A target whose count reaches 0 joins the next frontier.
struct CountArcs {
  Adjacency out;
  Vector<int> counts;
  int change;

  [[nodiscard]] KOKKOS_FUNCTION static Index message(Vertex /*source*/, Index /*arc*/) { return 0; }
  [[nodiscard]] KOKKOS_FUNCTION static bool wants(Vertex /*target*/) { return true; }
  [[nodiscard]] KOKKOS_FUNCTION bool claim(Vertex target, Index /*message*/) const {
    if (!out.owns(target)) return true;  // Its owner will decide.
    return Kokkos::atomic_fetch_add(&counts(target - out.first), change) + change == 0;
  }
};

/// The layers of a dependency graph: each vertex is one layer below the last of those that point at it.
/// A vertex on a cycle, or behind one, gets -1.
inline Vector<int> dependency_layers(Context const& context, Graph const& graph) {
  Vertex const first = graph.out.first;
  auto const waiting = zeros<int>(context.exec(), "example::waiting", graph.out.rows());
  auto layers = allocate<int>("example::layers", graph.out.rows());
  fill(context.exec(), layers, -1);

  Advance advance(context, graph);
  Frontier candidates(context, graph), ready(context, graph);
  candidates.assign_all();
  advance(candidates, ready, CountArcs{graph.out, waiting, 1});
  for (int layer = 0; candidates.size() > 0; ++layer) {
    filter(
        candidates, ready, KOKKOS_LAMBDA(Vertex vertex) {
          if (waiting(vertex - first) == 0) layers(vertex - first) = layer;
          return waiting(vertex - first) == 0;
        });
    advance(ready, candidates, CountArcs{graph.out, waiting, -1});
  }
  return layers;
}

}  // namespace example

// The manual names none of these, and only the tests below need them.
#include "quadriga/io/graph/read_graph.hpp"
#include "tests/support/harness.hpp"

using namespace quadriga;

static_assert(std::is_class_v<sphere::Cleaning> && std::is_class_v<sphere::Filtering> &&
              std::is_class_v<sphere::Skies> && std::is_class_v<sphere::BatchStream> &&
              std::is_function_v<decltype(sphere::cross_spectrum)>);
static_assert(std::is_same_v<decltype(krylov::SolveOptions::pause), Pause> &&
              std::is_same_v<decltype(krylov::SolveOptions::progress), Progress>);
static_assert(requires(optimize::Optimizer<double> optimizer, optimize::StateWriter& writer,
                       optimize::StateReader& reader, Pause pause) {
  optimizer.advance(pause);
  optimizer.save(writer);
  optimizer.restore(reader);
});

namespace {

TEST(ReleasedDocs, SolvePauseAndResume) {
  Context const& context = test::context();
  sparse::Rows<double> const rows = krylov::poisson3d(context, 12);
  krylov::SparseOperator<double> const a(context, rows);
  auto const amg = krylov::make_preconditioner(context, a, rows, {krylov::Preconditioning::amg});
  krylov::Solver<double> solver(context, a, {.method = krylov::Method::cg, .preconditioner = amg.get()});
  Vector<double> const b = krylov::constant(context, a.shares(), 1), x = krylov::constant(context, a.shares(), 0);
  krylov::SolveResult const result = solver.solve(b, x, {.rtol = 1e-10});
  EXPECT_LE(result.relative_residual, 1e-10);

  krylov::Solver<double> plain(context, a);
  Vector<double> const iterate = krylov::constant(context, a.shares(), 0);
  krylov::Position position;
  auto const pause = [&] {
    position = plain.snapshot(iterate);
    return position.iterations > 0;
  };
  EXPECT_EQ(plain.solve(b, krylov::constant(context, a.shares(), 0), {.pause = pause}).stop, krylov::Stop::interrupted);
  EXPECT_EQ(plain.resume(a, b, iterate, position).stop, krylov::Stop::converged);
}

TEST(ReleasedDocs, GraphOperators) {
  Context const& context = test::context();
  auto const file = test::scratch_file("dependencies.txt", "0 1\n1 2\n0 2\n0 3\n");
  graph::Graph const graph = graph::build(context, io::read_graph(context, file.string()));
  EXPECT_EQ(test::gather(to_host(context.exec(), example::dependency_layers(context, graph))),
            (std::vector{0, 1, 2, 1}));
}

TEST(ReleasedDocs, Transform) {
  Context const& context = test::context();
  using namespace quadriga::sphere;
  Transform transform(context, Grid::healpix(8), Band(8, 8), {.components = Components::polarised(), .batch = 8});
  Analysis analysis(transform, {.iterations = 3});
  Index const entries = 1;
  auto const alm = allocate<Complex>("alm", entries * transform.alm_size());
  auto const maps = allocate<double>("maps", entries * transform.map_size());
  randomize(context, transform.band(), {.seed = 1}, alm, Components::polarised());
  transform.synthesis(alm, maps, entries);
  analysis.run(maps, alm, entries);
  EXPECT_LT(analysis.residual(maps, alm), 1e-4);  // The quadrature is good to 1%, and a step gains a factor of 8.
}

double minimum_of_the_lambda(Context const& context) {
  auto const objective = optimize::make_objective(
      KOKKOS_LAMBDA(optimize::Candidate<double> const& x) { return (x[0] - 1) * (x[0] - 1) + x[1] * x[1]; });
  optimize::Optimizer<double> optimizer(context, objective, {{-5, -5}, {5, 5}},
                                        {.method = optimize::Method::automatic});
  optimize::OptimizeResult const result = optimizer.run();
  return result.best_point[0];
}

TEST(ReleasedDocs, Optimize) { EXPECT_NEAR(minimum_of_the_lambda(test::context()), 1, 1e-6); }

}  // namespace
