#pragma once

#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "quadriga/core/krylov/method.hpp"
#include "quadriga/core/krylov/methods/cycle.hpp"

namespace quadriga::krylov::detail {

/// Counts the iterations of a solve, keeps their residuals, and passes progress and pauses on.
class History final : public Monitor {
 public:
  /// While one lives, the methods' residuals are relative to this.
  class Unit {
   public:
    Unit(History& history, double unit) : history_(history), before_(std::exchange(history.outer_unit_, unit)) {}
    Unit(Unit const&) = delete;
    Unit& operator=(Unit const&) = delete;
    ~Unit() { history_.outer_unit_ = before_; }

   private:
    History& history_;
    double before_;
  };

  /// While one lives, iterations are those of a check of the rank or of the error. They are counted apart, and have a
  /// limit of their own.
  class Check {
   public:
    explicit Check(History& history) : history_(history) {
      history.check_limit_ = history.check_iterations_ + std::max<Index>(20 * history.iterations_, 20'000);
    }
    Check(Check const&) = delete;
    Check& operator=(Check const&) = delete;
    ~Check() { history_.check_limit_ = 0; }

   private:
    History& history_;
  };

  /// The iteration of a cycle that had the least residual, counted from 1, or 0 if none lowered it.
  struct Best {
    Index iteration = 0;
    double residual = 1;
  };

  History() { residuals_.reserve(std::size_t{1} << 24); }  // Pages that are never written take no memory.

  /// A resumed solve has had `earlier` iterations, whose residuals are not kept here.
  void start(double residual, double tolerance, Index earlier, Index limit, SolveOptions const& options) {
    residuals_.assign(1, residual);
    least_ = residual;
    tolerance_ = tolerance;
    iterations_ = earlier_ = earlier;
    check_iterations_ = 0;
    limit_ = std::max(limit, earlier);
    interrupted_ = false;
    options_ = &options;
  }

  /// Says what a cycle's residuals are relative to, and how much they leave out because it lies in the null space.
  void start_cycle(double unit, double null_part) {
    unit_ = unit;
    null_part_ = null_part;
    cycle_start_ = steps();
    best_ = {};
    latest_ = 1;
  }

  void record(double residual) override {
    ++(check_limit_ > 0 ? check_iterations_ : iterations_);
    latest_ = residual;
    if (residual < best_.residual) best_ = {steps() - cycle_start_, residual};
    if (check_limit_ > 0) return;
    double const whole = outer_unit_ * std::hypot(unit_ * residual, null_part_);
    if (residuals_.size() < residuals_.capacity()) residuals_.push_back(whole);
    least_ = std::min(least_, whole);
    if (options_->progress) options_->progress(iterations_, expected_iterations());
  }

  void allow_pauses(bool allowed) { may_pause_ = allowed; }
  bool interrupts() override {
    if (!interrupted_ && may_pause_ && iterations_ > earlier_ && options_->pause) interrupted_ = options_->pause();
    return interrupted_;
  }
  [[nodiscard]] bool interrupted() const { return interrupted_; }
  [[nodiscard]] bool resumed() const { return earlier_ > 0; }

  [[nodiscard]] Index iterations() const { return iterations_; }
  [[nodiscard]] Index check_iterations() const { return check_iterations_; }
  /// Both kinds together, and how many more of the present kind are allowed.
  [[nodiscard]] Index steps() const { return iterations_ + check_iterations_; }
  [[nodiscard]] Index steps_left() const {
    return check_limit_ > 0 ? check_limit_ - check_iterations_ : limit_ - iterations_;
  }

  /// Of the present cycle, relative to its first residual.
  [[nodiscard]] Best const& best() const { return best_; }
  [[nodiscard]] double latest() const { return latest_; }

  [[nodiscard]] std::span<double const> residuals() const { return residuals_; }

 private:
  /// If the residual goes on falling at its mean rate so far.
  [[nodiscard]] Index expected_iterations() const {
    double const first = residuals_.front();
    double const expected =
        double(earlier_) + double(iterations_ - earlier_) * std::log(first / tolerance_) / std::log(first / least_);
    return expected < double(limit_) ? std::max(iterations_, Index(expected)) : limit_;
  }

  std::vector<double> residuals_;
  double least_ = 0, tolerance_ = 0;
  Index earlier_ = 0, iterations_ = 0, limit_ = 0;
  Index check_iterations_ = 0, check_limit_ = 0;
  bool interrupted_ = false, may_pause_ = true;
  double outer_unit_ = 1, unit_ = 1, null_part_ = 0;
  Index cycle_start_ = 0;
  Best best_;
  double latest_ = 1;
  SolveOptions const* options_ = nullptr;
};

}  // namespace quadriga::krylov::detail
