// The search for few evaluations: a local descent, then CMA-ES with a surrogate, and then restarts.
//
// It is asked for points and told their values, in any order. What it proposes depends only on the seed and on the
// sequence of those calls, and never on a budget or a clock. So a record of the calls is all the state that it needs.
#pragma once

#include <array>
#include <list>
#include <optional>

#include "quadriga/core/optimize/portfolio/host_search.hpp"

namespace quadriga::optimize::detail {

class Portfolio {
 public:
  struct Proposal {
    Index ticket;
    std::vector<double> point;
  };

  /// Refers to `inequalities`. `start` may be empty. Surrogate models take at most about `surrogate_work`
  /// multiplications in all. At least one variable is not fixed.
  Portfolio(Bounds const& bounds, std::span<Inequality const> inequalities, std::vector<double> start,
            std::uint64_t seed, double surrogate_work);
  Portfolio(Portfolio const&) = delete;
  Portfolio& operator=(Portfolio const&) = delete;

  /// The next point of the oldest search that has one. If all are waiting for values, another search begins.
  [[nodiscard]] Proposal ask();

  /// The whole next batch of one search. All earlier points must have been told.
  [[nodiscard]] std::vector<Proposal> ask_batch();

  /// `value` is to be minimised. `violation` is that of all constraints, of which the objective returned `constraints`.
  /// A point that was not evaluated because it has a violation has the value NaN, and `is_excluded`.
  void tell(Index ticket, double value, std::span<double const> constraints, double violation,
            bool is_excluded = false);

  [[nodiscard]] Index restarts() const;
  /// Whether its first search, the descent, is over.
  [[nodiscard]] bool has_descended() const { return searches_ > std::ssize(running_); }

 private:
  enum Kind { descent, coordinates, cmaes, evolution, kinds };

  struct Running {
    Kind kind;
    std::unique_ptr<HostSearch> search;
    std::vector<Place> batch = {};
    std::vector<Sample> samples = {};
    std::vector<Index> tickets = {};  ///< Of the points of the batch that have been handed out.
    std::size_t told = 0;
  };

  void begin_search();
  [[nodiscard]] Running choose_search();
  Proposal hand_out(Running& running);

  SharedState shared_;
  std::vector<double> start_;
  std::uint64_t seed_;
  std::list<Running> running_;
  std::array<Index, kinds> begun_{}, spent_{};
  Index searches_ = 0, tickets_ = 0, awaited_ = 0;
};

}  // namespace quadriga::optimize::detail
