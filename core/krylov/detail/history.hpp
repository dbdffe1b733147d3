#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "quadriga/core/krylov/detail/cycle.hpp"
#include "quadriga/core/krylov/method.hpp"

namespace quadriga::krylov::detail {

/// Counts the iterations of a solve, keeps their residuals, and passes progress and pauses on.
class History final : public Monitor {
 public:
  History() { residuals_.reserve(std::size_t{1} << 24); }  // Pages that are never written take no memory.

  /// A resumed solve has had `earlier` iterations, whose residuals are not kept here.
  void start(double residual, double tolerance, Index earlier, Index limit, SolveOptions const& options) {
    residuals_.assign(1, residual);
    least_ = residual;
    tolerance_ = tolerance;
    iterations_ = earlier_ = earlier;
    limit_ = std::max(limit, earlier);
    interrupted_ = false;
    options_ = &options;
  }

  /// Says what a cycle's residuals are relative to, and how much they leave out because it lies in the null space.
  void start_cycle(double unit, double null_part) {
    unit_ = unit;
    null_part_ = null_part;
  }

  void record(double residual) override {
    double const whole = std::hypot(unit_ * residual, null_part_);
    if (residuals_.size() < residuals_.capacity()) residuals_.push_back(whole);
    least_ = std::min(least_, whole);
    ++iterations_;
    if (options_->progress) options_->progress(iterations_, expected_iterations());
  }

  bool interrupts() override {
    if (!interrupted_ && iterations_ > earlier_ && options_->pause) interrupted_ = options_->pause();
    return interrupted_;
  }
  [[nodiscard]] bool interrupted() const { return interrupted_; }

  [[nodiscard]] Index iterations() const { return iterations_; }
  [[nodiscard]] Index iterations_left() const { return limit_ - iterations_; }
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
  bool interrupted_ = false;
  double unit_ = 1, null_part_ = 0;
  SolveOptions const* options_ = nullptr;
};

}  // namespace quadriga::krylov::detail
