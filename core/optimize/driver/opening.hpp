#pragma once

#include <optional>

#include "quadriga/core/optimize/driver/plan.hpp"
#include "quadriga/core/optimize/portfolio/portfolio.hpp"

namespace quadriga::optimize::detail {

/// The first evaluations of `auto`, which the portfolio proposes on the first rank and all ranks share. Its state is
/// the list of their scores, from which the portfolio comes to the same place again. All calls are collective.
class Opening {
 public:
  /// Refers to all four.
  Opening(Engine& engine, Plan const& plan, Bounds const& bounds, OptimizeOptions const& options);

  void start();
  [[nodiscard]] bool has_ended() const { return evaluations_ >= plan_.opening; }
  [[nodiscard]] Index restarts() const { return restarts_; }

  /// Evaluates the portfolio's next batch, and sets `leader` to its best point. Reports only the counts.
  Report step(Leader& leader);

  /// A polish by the portfolio's descent alone, which follows the constraints that the objective returns. It is as
  /// Engine::polish(), and leaves the opening's own state alone.
  Report descend(Leader& leader, Index evaluations);

  void transfer(Transfer const& transfer);

 private:
  using Proposals = std::vector<Portfolio::Proposal>;

  [[nodiscard]] Proposals ask(Index done);
  void tell(Portfolio& portfolio, Proposals const& proposals, std::span<double const> scores) const;
  /// Of the first rank's proposals. Adds to the counts, and replaces `leader` by any better point.
  [[nodiscard]] std::vector<double> score(Proposals const& proposals, Report& report, Leader& leader);

  Engine& engine_;
  Plan const& plan_;
  Bounds const& bounds_;
  OptimizeOptions const& options_;
  Index width_;  ///< The numbers in one score.
  std::optional<Portfolio> portfolio_;
  std::vector<double> scores_;
  Index evaluations_ = 0, restarts_ = 0;
};

}  // namespace quadriga::optimize::detail
