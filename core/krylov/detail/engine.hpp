// A solver apart from its scalar type: it sets up the attempts of a plan, and goes from one to the next.
#pragma once

#include "quadriga/core/krylov/detail/restarts.hpp"

namespace quadriga::krylov::detail {

template <class R>
struct Problem {
  Map<R> a, precondition;
  std::function<Map<R>()> adjoint;  ///< May build it. The map is empty if there is none.
  std::function<std::unique_ptr<Cycle<R>>(Attempt const&, Workspace<R> const&)> make_cycle;
  Situation situation;
  double damp;  ///< With it, the operator is A with damp I below, and each rank's residual is longer by its share of x.
};

template <class R>
struct Resumption {
  Position from;
  ConstVector<R> guess;  ///< Empty for zeros.
};

template <class R>
class Engine {
 public:
  Engine(Context const& context, Problem<R> problem, Method method);
  Engine(Engine const&) = delete;
  Engine& operator=(Engine const&) = delete;
  ~Engine() = default;

  /// `recompute` is as in System.
  SolveResult solve(Vector<R> const& x, double b_norm, decltype(System<R>::recompute) const& recompute,
                    SolveOptions const& options, std::optional<Resumption<R>> const& earlier);

  /// As Solver::snapshot().
  Position snapshot(Vector<R> const& iterate);

  [[nodiscard]] Sweeper& sweeper() { return sweeper_; }
  [[nodiscard]] History const& history() const { return history_; }

 private:
  /// Makes the stage ready, if it is not. Returns false if it needs an adjoint that is not to be had.
  bool prepare(Stage<R>& stage);
  /// Runs the attempts. Sets the result's verdict, and leaves x and the workspace's residual at the best attempt's.
  void attempt(System<R>& system, SolveResult& result);
  /// Keeps the first guess where it will be needed, and picks the stage to begin with.
  void begin(System<R>& system, std::optional<Resumption<R>> const& earlier);

  Problem<R> problem_;
  Sweeper sweeper_;
  Workspace<R> work_;
  double probed_norm_ = 0;
  std::vector<Stage<R>> stages_;
  Stage<R>* current_ = nullptr;
  System<R> const* system_ = nullptr;  ///< During a solve.
  Vector<R> guess_, best_;
  History history_;
};

}  // namespace quadriga::krylov::detail
