// The signals by which a scheduler asks for a checkpoint.
#pragma once

namespace quadriga::app {

/// From here on SIGUSR1 is noted, where it would have ended the process.
void catch_stop_requests();

/// While this lives, so is SIGTERM. At other times there is nothing to save, and it ends the process at once.
class TerminationDelay {
 public:
  TerminationDelay();
  TerminationDelay(TerminationDelay const&) = delete;
  TerminationDelay& operator=(TerminationDelay const&) = delete;
  ~TerminationDelay();

 private:
  void (*previous_)(int);
};

/// The last of those that reached this rank, or 0.
[[nodiscard]] int stop_signal();

}  // namespace quadriga::app
