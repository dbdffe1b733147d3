// BFS and PageRank on a Kronecker graph beside SuiteSparse:GraphBLAS, on one rank with the same threads.
// The peer's search finds depths and parents and switches between push and pull. Its PageRank is in doubles too.
extern "C" {
#include <GraphBLAS.h>
}
#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "bench/graph/roots.hpp"
#include "quadriga/core/graph/algorithms/bfs.hpp"
#include "quadriga/core/graph/algorithms/pagerank.hpp"
#include "quadriga/core/graph/storage/generate.hpp"
#include "quadriga/core/runtime/session.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"

namespace quadriga::bench {
namespace {

void check(GrB_Info info) {
  if (info != GrB_SUCCESS) throw SystemError("GraphBLAS failed with " + std::to_string(info));
}

class PeerVector {
 public:
  PeerVector(GrB_Type type, GrB_Index size) { check(GrB_Vector_new(&vector_, type, size)); }
  PeerVector(PeerVector const&) = delete;
  PeerVector& operator=(PeerVector const&) = delete;
  ~PeerVector() { GrB_Vector_free(&vector_); }

  operator GrB_Vector() const { return vector_; }  // NOLINT(google-explicit-constructor): it stands for the handle.
  void swap(PeerVector& other) { std::swap(vector_, other.vector_); }

  /// -1 where there is no entry.
  [[nodiscard]] double at(GrB_Index index) const {
    double value = -1;
    GrB_Vector_extractElement_FP64(&value, vector_, index);
    return value;
  }

 private:
  GrB_Vector vector_ = nullptr;
};

class Peer {
 public:
  Peer(Context const& context, graph::Graph const& graph) : size_(graph.out.rows()), degrees_(GrB_FP64, size_) {
    auto const offsets = to_host(context.exec(), graph.out.offsets);
    auto const targets = to_host(context.exec(), graph.out.neighbors);
    std::vector<GrB_Index> rows, columns(targets.begin(), targets.end());
    for (GrB_Index row = 0; row < size_; ++row) {
      Index const degree = offsets[row + 1] - offsets[row];
      rows.insert(rows.end(), degree, row);
      check(GrB_Vector_setElement_FP64(degrees_, static_cast<double>(std::max<Index>(degree, 1)), row));
      if (degree > 0) ++with_arcs_;
    }
    GrB_Scalar one = nullptr;
    check(GrB_Scalar_new(&one, GrB_BOOL));
    check(GrB_Scalar_setElement_BOOL(one, true));
    check(GrB_Matrix_new(&matrix_, GrB_BOOL, size_, size_));
    check(GxB_Matrix_build_Scalar(matrix_, rows.data(), columns.data(), one, rows.size()));
    check(GrB_Matrix_wait(matrix_, GrB_MATERIALIZE));
    check(GrB_Vector_wait(degrees_, GrB_MATERIALIZE));
    GrB_Scalar_free(&one);
    arcs_ = static_cast<double>(rows.size());
  }
  Peer(Peer const&) = delete;
  Peer& operator=(Peer const&) = delete;
  ~Peer() { GrB_Matrix_free(&matrix_); }

  void search(graph::Vertex source, PeerVector& depth) const {
    PeerVector const parent(GrB_INT32, size_), frontier(GrB_INT32, size_), sizes(GrB_FP64, size_);
    check(GrB_Vector_clear(depth));
    for (GrB_Vector vector : {GrB_Vector(parent), GrB_Vector(depth)}) set_form(vector, GxB_BITMAP + GxB_FULL);
    check(GrB_Vector_setElement_INT32(frontier, source, source));
    double unvisited = arcs_;
    bool pull = false;
    for (GrB_Index level = 0, count = 1, before = 0; count > 0; ++level) {
      check(GrB_Vector_assign(parent, frontier, nullptr, frontier, GrB_ALL, size_, GrB_DESC_S));
      check(GrB_Vector_assign_INT32(depth, frontier, nullptr, static_cast<int>(level), GrB_ALL, size_, GrB_DESC_S));
      if (pull) {
        pull = count > before || count > size_ / 512;
      } else if (count > before) {
        double arcs = 0;
        check(GrB_Vector_assign(sizes, frontier, nullptr, degrees_, GrB_ALL, size_, GrB_DESC_RS));
        check(GrB_Vector_reduce_FP64(&arcs, nullptr, GrB_PLUS_MONOID_FP64, sizes, nullptr));
        unvisited -= arcs;
        pull = arcs > unvisited / 8;
      }
      set_form(frontier, pull ? GxB_BITMAP : GxB_SPARSE);
      check(pull ? GrB_mxv(frontier, parent, nullptr, GxB_ANY_SECONDI_INT32, matrix_, frontier, GrB_DESC_RSC)
                 : GrB_vxm(frontier, parent, nullptr, GxB_ANY_SECONDI_INT32, frontier, matrix_, GrB_DESC_RSC));
      before = count;
      check(GrB_Vector_nvals(&count, frontier));
    }
    check(GrB_Vector_wait(depth, GrB_MATERIALIZE));
  }

  /// In an undirected graph the vertices without arcs all have the base score, so their total needs no pass.
  void pagerank(Index iterations, PeerVector& score) const {
    auto const size = static_cast<double>(size_);
    PeerVector before(GrB_FP64, size_);
    PeerVector const given(GrB_FP64, size_), divisors(GrB_FP64, size_);
    check(GrB_Vector_apply_BinaryOp2nd_FP64(divisors, nullptr, nullptr, GrB_DIV_FP64, degrees_, 0.85, nullptr));
    double base = 1 / size, change = 0;
    check(GrB_Vector_assign_FP64(score, nullptr, nullptr, base, GrB_ALL, size_, nullptr));
    for (Index done = 0; done < iterations; ++done) {
      base = (0.15 + 0.85 * base * (size - with_arcs_)) / size;
      before.swap(score);
      check(GrB_Vector_eWiseMult_BinaryOp(given, nullptr, nullptr, GrB_DIV_FP64, before, divisors, nullptr));
      check(GrB_Vector_assign_FP64(score, nullptr, nullptr, base, GrB_ALL, size_, nullptr));
      check(GrB_mxv(score, nullptr, GrB_PLUS_FP64, GxB_PLUS_SECOND_FP64, matrix_, given, nullptr));
      check(GrB_Vector_assign(before, nullptr, GrB_MINUS_FP64, score, GrB_ALL, size_, nullptr));
      check(GrB_Vector_apply(before, nullptr, nullptr, GrB_ABS_FP64, before, nullptr));
      check(GrB_Vector_reduce_FP64(&change, nullptr, GrB_PLUS_MONOID_FP64, before, nullptr));
    }
  }

 private:
  static void set_form(GrB_Vector vector, int form) {
    check(GxB_Vector_Option_set(vector, GxB_SPARSITY_CONTROL, form));
  }

  GrB_Index size_;
  GrB_Matrix matrix_ = nullptr;
  PeerVector degrees_;
  double arcs_ = 0, with_arcs_ = 0;
};

bool compare(Context const& context, int scale) {
  graph::Graph const graph = graph::build(context, graph::kronecker(context, scale));
  Index const size = graph.out.rows();
  Peer const peer(context, graph);
  auto const report = [&](char const* work, std::vector<double> const& own, std::vector<double> const& other,
                          bool right) {
    fmt::print("{}, Kronecker {}, {} threads: {:.2f} ms; GraphBLAS {:.2f} ms; {:.2f} times as fast; {}\n", work, scale,
               context.exec().concurrency(), 1e3 * median(own), 1e3 * median(other), median(other) / median(own),
               right ? "the results agree" : "WRONG");
  };

  graph::Bfs bfs(context, graph);
  PeerVector depth(GrB_INT32, size), score(GrB_FP64, size);
  std::vector<double> own, other;
  bool right = true;
  for (graph::Vertex const root : sixteen_roots(context, graph)) {
    own.push_back(median_seconds(context, 3, [&] { bfs.run(root); }));
    other.push_back(median_seconds(context, 3, [&] { peer.search(root, depth); }));
    auto const depths = to_host(context.exec(), bfs.run(root).depth);
    for (Index i = 0; i < size; ++i) right = right && depth.at(i) == depths[i];
  }
  report("BFS", own, other, right);

  constexpr Index iterations = 5;
  graph::PageRank ranker(context, graph, {.iterations = iterations});
  own = other = {};
  for (int run = 0; run < 5; ++run) {
    own.push_back(wall_seconds(context, [&] { ranker.run(); }) / iterations);
    other.push_back(wall_seconds(context, [&] { peer.pagerank(iterations, score); }) / iterations);
  }
  auto const scores = to_host(context.exec(), ranker.run().score);
  double error = 0;
  for (Index i = 0; i < size; ++i) error += std::abs(score.at(i) - scores[i]);
  report("A PageRank iteration", own, other, error < 1e-10);
  return right && error < 1e-10;
}

}  // namespace
}  // namespace quadriga::bench

int main(int argc, char** argv) {
  using namespace quadriga;
  World const world;
  try {
    Session const session(world);
    int const scale = argc == 2 ? std::atoi(argv[1]) : 0;
    if (scale < 8 || session.context().ranks() > 1)
      throw InputError("usage: bench-graphblas SCALE, from 8, on one rank");
    bench::check(GrB_init(GrB_NONBLOCKING));
    bench::check(GxB_Global_Option_set(GxB_GLOBAL_NTHREADS, session.context().exec().concurrency()));
    bool const right = bench::compare(session.context(), scale);
    bench::check(GrB_finalize());
    return right ? 0 : 1;
  } catch (std::exception const& error) {
    fmt::print(stderr, "bench-graphblas: {}\n", error.what());
    world.abort(Failure::from(error).bad_input ? 2 : 3);
  }
}
