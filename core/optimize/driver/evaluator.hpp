#pragma once

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/optimize/driver/islands.hpp"
#include "quadriga/core/optimize/local/relaxer.hpp"
#include "quadriga/core/optimize/methods/draws.hpp"

namespace quadriga::optimize::detail {

/// All that changes between the launches of an iteration, in device memory. The host sets it before each chunk of
/// iterations.
struct IterationState {
  std::uint64_t seed;
  Index iteration;
  Index migrant_iteration;  ///< Or -1.
  Counts counts;
  std::uint64_t converged;                   ///< Islands.
  std::uint64_t fitnesses[review_interval];  ///< Of the best new point of each iteration, modulo their number.
};

/// One iteration, as its kernels see it.
template <class T>
struct Step {
  IterationState* iteration_state;
  int offset;
  int dimension;
  Side<T> const* box;
  Islands islands;
  T const* migrants;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index iteration() const { return iteration_state->iteration + offset; }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION RandomStream stream(int member) const {
    return {iteration_state->seed, Index{islands.global_member} + member, iteration()};
  }

  /// Random bits for a member's choices, apart from those of its stream. `which` is below 2^30.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION RandomBits draw(int member, int which) const {
    auto const index =
        std::uint64_t{1} << 63 | std::uint64_t(which) << 32 | std::uint64_t(islands.global_member + member);
    return random_bits(iteration_state->seed, index, iteration());
  }

  /// A migrant, or the user's starting point, which a method makes this member's candidate. Mostly null.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION T const* migrant(int island, int member) const {
    if (member + 1 != islands.first(island + 1) || iteration() != iteration_state->migrant_iteration) return nullptr;
    T const* const point = migrants + Index{island} * dimension;
    return math::isnan(point[0]) ? nullptr : point;
  }

  /// In Search::review(), one thread says this of each island that a restart would serve better.
  KOKKOS_INLINE_FUNCTION void report_convergence() const { device::atomic_add(&iteration_state->converged, 1ULL); }
};

/// Scores candidates, counts them, and keeps each island's best, so that a method has only to propose and select.
template <class T>
class Evaluator {
 public:
  /// `relaxer` may be null.
  Evaluator(Problem<T> const& problem, Layout const& layout, Relaxer<T> const* relaxer);

  /// The bytes that it takes.
  [[nodiscard]] static double need(Problem<T> const& problem, Islands const& islands);

  /// Whether score() moves the points.
  [[nodiscard]] bool relaxes() const { return relaxer_ != nullptr; }

  /// Sets fitnesses[i] for point i, which is own member i of `who`. An iteration that scores more than once numbers its
  /// passes. Asynchronous.
  void score(Step<T> const& step, Islands const& who, Points<T> const& points, Fitness* fitnesses, int pass = 0) const;

  // The rest is for the Runner.
  void begin(IterationRange const& chunk);
  [[nodiscard]] Step<T> step(int offset) const;
  /// Adds to the iteration_state's iteration. Asynchronous.
  void advance(int iterations) const;
  /// Counts only the evaluations of relaxing. If collect() is to follow, saying so spares a wait. Collective.
  [[nodiscard]] Report report(bool collects);
  Index collect(std::vector<Leader>& leaders);
  /// Clears the records. Asynchronous.
  void forget() const;

  /// The best point that one team has seen.
  struct Record {
    Fitness fitness;
    std::uint64_t stamp;  ///< Orders the points by iteration, pass and global member.
  };

 private:
  void fetch_records();

  Problem<T> const* problem_;
  Relaxer<T> const* relaxer_;
  Islands islands_;
  Index all_islands_, relaxation_ = 0;
  int tiles_;  ///< Teams for each island.
  Vector<T> values_, migrants_;
  Vector<IterationState> iteration_state_;
  Vector<Record> records_;
  Vector<double> recorded_;  ///< The numbers of a Leader, for each record.
  PinnedVector<IterationState> host_iteration_state_;
  PinnedVector<Record> host_records_;
  PinnedVector<double> host_recorded_;
  std::vector<T> host_migrants_;
  std::vector<std::uint64_t> fitnesses_, stamps_, words_;  ///< For each island, over all ranks.
  std::vector<Index> winners_;                             ///< Each held island's best record.
  double started_ = 0;
  bool fetched_ = false;
};

}  // namespace quadriga::optimize::detail
