#pragma once

#include <chrono>
#include <cstdio>
#include <string>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::app {

/// Whether a person watches standard error: it is a terminal, or that of the mpirun which forwards it is.
[[nodiscard]] bool errors_go_to_terminal();

/// Shows how long work is going: a bar that redraws itself on a terminal, and in a log plain lines that grow rarer.
/// Short work shows nothing.
class ProgressMeter {
 public:
  using Clock = std::chrono::steady_clock;

  ProgressMeter(std::FILE* stream, bool terminal);

  void update(Index done, Index total, std::string const& units, Clock::time_point now = Clock::now());

  /// Takes the bar off the screen, so that a line can be printed.
  void clear();

  /// Clears, and starts the clock for the next piece of work.
  void restart(Clock::time_point now = Clock::now());

 private:
  std::FILE* stream_;
  bool terminal_;
  bool drawn_ = false;
  Clock::time_point start_, next_;
};

}  // namespace quadriga::app
