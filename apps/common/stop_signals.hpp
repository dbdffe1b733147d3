// The signals by which a scheduler or a user asks a run to stop.
#pragma once

#include <string>

namespace quadriga::app {

/// From here on SIGUSR1 is noted, where it would have ended the process. SIGTERM and SIGINT are noted too, and end it
/// once the delay that is allowed has passed, whatever the program is doing. A second SIGINT does not wait.
void catch_stop_signals(std::string const& program);

/// While this lives, the process has that many seconds after SIGTERM or SIGINT to save its work. At other times it has
/// none. Once a signal has come, the delay is never shortened.
class TerminationDelay {
 public:
  /// For a step of unknown length, which may never end, and for work that is known to be worth the wait.
  static constexpr double brief = 2, patient = 20;

  explicit TerminationDelay(double seconds);
  TerminationDelay(TerminationDelay const&) = delete;
  TerminationDelay& operator=(TerminationDelay const&) = delete;
  ~TerminationDelay();

  /// Allows at least this long.
  void extend(double seconds);

 private:
  double previous_;
};

/// The last of those signals that reached this rank, or 0.
[[nodiscard]] int stop_signal();

}  // namespace quadriga::app
