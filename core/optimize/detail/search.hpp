// What the optimiser asks of a method.
#pragma once

#include <memory>

#include "quadriga/core/optimize/detail/box.hpp"
#include "quadriga/core/optimize/optimizer.hpp"

namespace quadriga::optimize::detail {

/// The state of a run that every method shares, on the device.
template <class T>
struct Tally {
  Index iteration;  ///< How many are complete.
  Index invalid;    ///< Among this rank's evaluations.
  T best_value;
};

template <class T>
struct Problem {
  Context const* context;
  Objective<T> const* objective;
  Vector<Side<T>> box;
  Tally<T>* tally;
  std::uint64_t seed;
};

/// Points of which one is the best that an iteration has, and their merits. They are the same on every rank.
template <class T>
struct Leaders {
  Points<T> points;
  T const* merits;
};

template <class T>
class Search {
 public:
  virtual ~Search() = default;

  [[nodiscard]] virtual Index population() const = 0;

  /// Over all ranks.
  [[nodiscard]] virtual Index evaluations_per_iteration() const = 0;

  /// Launches one iteration, under the rules of Replay. When the tally's iteration is 0, it starts from scratch.
  virtual Leaders<T> iterate() = 0;
};

/// A ranking numbers its items in 32 bits.
inline constexpr Index largest_population = (Index{1} << 31) - 1;

/// These throw InputError if the options contradict each other or need too much memory.
template <class T>
[[nodiscard]] std::unique_ptr<Search<T>> make_bees(Problem<T> const& problem, OptimizeOptions const& options);
template <class T>
[[nodiscard]] std::unique_ptr<Search<T>> make_bees_simple(Problem<T> const& problem, OptimizeOptions const& options);

}  // namespace quadriga::optimize::detail
