#include "quadriga/core/optimize/driver/opening.hpp"

#include <algorithm>

namespace quadriga::optimize::detail {

Opening::Opening(Engine& engine, Plan const& plan, Bounds const& bounds, OptimizeOptions const& options)
    : engine_(engine), plan_(plan), bounds_(bounds), options_(options), width_(2 + engine.advice().returned) {}

void Opening::start() {
  portfolio_.reset();
  scores_.clear();
  evaluations_ = restarts_ = 0;
}

Opening::Proposals Opening::ask(Index done) {
  if (!portfolio_) {
    portfolio_.emplace(bounds_, engine_.inequalities(), options_.start, options_.seed, plan_.surrogate_work);
  }
  Proposals proposals = portfolio_->ask_batch();
  proposals.resize(std::min(std::ssize(proposals), plan_.opening - done));
  return proposals;
}

void Opening::tell(Portfolio& portfolio, Proposals const& proposals, std::span<double const> scores) const {
  for (std::size_t k = 0; k < proposals.size(); ++k) {
    std::span<double const> const score = scores.subspan(k * width_, width_);
    portfolio.tell(proposals[k].ticket, options_.maximize ? -score[0] : score[0], score.subspan(2), score[1]);
  }
}

std::vector<double> Opening::score(Proposals const& proposals, Report& report, Leader& leader) {
  Index const dimension = bounds_.dimension(), count = engine_.comm().all_reduce(std::ssize(proposals), Reduce::max);
  std::vector<double> points;
  for (auto const& proposal : proposals) points.insert(points.end(), proposal.point.begin(), proposal.point.end());
  points.resize(count * dimension);
  engine_.comm().broadcast(std::span(points), 0);
  std::vector<double> scores = engine_.score(points);
  report.evaluations += count;
  for (Index k = 0; k < count; ++k) {
    double const* const found = &scores[k * width_];
    Fitness const fitness = fitness_of(options_.maximize ? -found[0] : found[0], found[1]);
    report.invalid += fitness == invalid_fitness ? 1 : 0;
    if (fitness >= leader.fitness) continue;
    leader.fitness = fitness;
    std::copy_n(found, 2, std::copy_n(&points[k * dimension], dimension, leader.numbers.begin()));
  }
  return scores;
}

Report Opening::step(Leader& leader) {
  Proposals const proposals = engine_.comm().rank() == 0 ? ask(evaluations_) : Proposals();
  Report report;
  leader.fitness = invalid_fitness;
  std::vector<double> const scores = score(proposals, report, leader);
  if (portfolio_) tell(*portfolio_, proposals, scores);
  scores_.insert(scores_.end(), scores.begin(), scores.end());
  evaluations_ += report.evaluations;
  restarts_ = portfolio_ ? portfolio_->restarts() : 0;
  engine_.comm().broadcast(std::span(&restarts_, 1), 0);
  return report;
}

Report Opening::descend(Leader& leader, Index evaluations) {
  Portfolio portfolio(bounds_, engine_.inequalities(), {leader.point().begin(), leader.point().end()}, 0, 0);
  Report report;
  while (report.evaluations < evaluations && !engine_.comm().any(portfolio.has_descended())) {
    Proposals proposals = engine_.comm().rank() == 0 ? portfolio.ask_batch() : Proposals();
    proposals.resize(std::min(std::ssize(proposals), evaluations - report.evaluations));
    tell(portfolio, proposals, score(proposals, report, leader));
  }
  return report;
}

void Opening::transfer(Transfer const& transfer) {
  if (transfer.restores()) start();
  if (plan_.opening == 0) return;
  if (transfer.lacks("course")) {  // A run of the first release had no opening.
    evaluations_ = plan_.opening;
    return;
  }
  transfer.counts("course", evaluations_, restarts_);
  if (evaluations_ < 0 || evaluations_ > plan_.opening) transfer.refuse("course");
  if (evaluations_ == 0 || has_ended()) return;
  scores_.resize(evaluations_ * width_);
  transfer.whole("scores", scores_);
  if (!transfer.restores()) return;
  // With another build the batches may differ. The portfolio then starts again, and the driver keeps the best point.
  for (Index done = 0; engine_.comm().rank() == 0 && done < evaluations_;) {
    Proposals const proposals = ask(done);
    if (done + std::ssize(proposals) > evaluations_) return portfolio_.reset();
    tell(*portfolio_, proposals, std::span(scores_).subspan(done * width_));
    done += std::ssize(proposals);
  }
}

}  // namespace quadriga::optimize::detail
