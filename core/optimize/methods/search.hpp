// What the optimiser asks of a method. Each is one file in methods/, named in make_search() and given defaults in
// plan.cpp.
#pragma once

#include <memory>

#include "quadriga/core/optimize/driver/evaluator.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::optimize::detail {

/// What a method is made from.
template <class T>
struct Setting {
  Problem<T> const* problem;
  OptimizeOptions const* options;
  Layout layout;
  Relaxer<T> const* relaxer;  ///< Null unless candidates are relaxed.

  /// Throws InputError on every rank unless there is room for the evaluator and `bytes` more. Collective.
  void require(double bytes) const {
    require_memory(*problem->context, {.device = bytes + Evaluator<T>::need(*problem, layout.islands())},
                   "a population of " + std::to_string(layout.population()));
  }
};

template <class T>
class Search {
 public:
  explicit Search(Setting<T> const& setting)
      : exec(setting.problem->context->exec()),
        layout(setting.layout),
        evaluator(*setting.problem, layout, setting.relaxer) {}
  virtual ~Search() = default;

  /// Over all ranks.
  [[nodiscard]] virtual Index evaluations_per_iteration() const { return layout.population(); }

  /// Comes before iteration 0, for what no later one needs to do.
  virtual void begin(Step<T> const& /*first*/) const {}

  /// Launches one iteration, under the rules of Replay: makes candidates, has the evaluator score them, and learns from
  /// their fitnesses. Iteration 0 starts from scratch. Nothing may depend on how the members are shared out.
  virtual void iterate(Step<T> const& step) = 0;

  /// Follows every review_interval-th iteration. A method that restarts reports the islands that have converged.
  virtual void review(Step<T> const& /*last*/) const {}

  /// Lists all that the next iteration needs.
  virtual void transfer(Transfer const& transfer) const = 0;

  Exec const& exec;
  Layout layout;
  Evaluator<T> evaluator;
};

/// These throw InputError if the options contradict each other or need too much memory.
template <class T>
[[nodiscard]] std::unique_ptr<Search<T>> make_bees(Setting<T> const& setting);
template <class T>
[[nodiscard]] std::unique_ptr<Search<T>> make_bees_simple(Setting<T> const& setting);
template <class T>
[[nodiscard]] std::unique_ptr<Search<T>> make_de(Setting<T> const& setting);
template <class T>
[[nodiscard]] std::unique_ptr<Search<T>> make_cmaes(Setting<T> const& setting);
template <class T>
[[nodiscard]] std::unique_ptr<Search<T>> make_hopping(Setting<T> const& setting);
template <class T>
[[nodiscard]] std::unique_ptr<Search<T>> make_exhaustive(Setting<T> const& setting);

template <class T>
[[nodiscard]] std::unique_ptr<Search<T>> make_search(Method method, Setting<T> const& setting) {
  switch (method) {
    case Method::bees:
      return make_bees(setting);
    case Method::bees_simple:
      return make_bees_simple(setting);
    case Method::de:
      return make_de(setting);
    case Method::cmaes:
      return make_cmaes(setting);
    case Method::exhaustive:
      return make_exhaustive(setting);
    default:
      return make_hopping(setting);
  }
}

}  // namespace quadriga::optimize::detail
