#include "apps/common/stop_signals.hpp"

#include <atomic>
#include <csignal>

namespace quadriga::app {
namespace {

std::atomic<int> caught_signal = 0;
static_assert(decltype(caught_signal)::is_always_lock_free);

void note_signal(int number) { caught_signal = number; }

/// Returns the handler that it replaces.
auto catch_signal(int number) {
  struct sigaction action {
  }, previous{};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, &previous);
  return previous.sa_handler;
}

}  // namespace

void catch_stop_requests() { catch_signal(SIGUSR1); }

TerminationDelay::TerminationDelay() : previous_(catch_signal(SIGTERM)) {}

TerminationDelay::~TerminationDelay() { std::signal(SIGTERM, previous_); }

int stop_signal() { return caught_signal; }

}  // namespace quadriga::app
