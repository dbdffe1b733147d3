#include "apps/common/stop_signals.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

namespace quadriga::app {
namespace {

std::atomic<int> caught_signal = 0, ending_signal = 0, interruptions = 0;
static_assert(decltype(caught_signal)::is_always_lock_free);
std::atomic<double> allowed_delay = 0;
sem_t watchdog_call;

void note_signal(int number) {
  caught_signal = number;
  if (number == SIGUSR1) return;
  if (number == SIGINT) ++interruptions;
  ending_signal = number;
  sem_post(&watchdog_call);
}

void catch_signal(int number) {
  struct sigaction action = {};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

/// Sleeps until SIGTERM or SIGINT comes, and ends the process by that signal unless it has ended by itself in time.
void watch(std::string const& program) {
  using Seconds = std::chrono::duration<double>;
  constexpr double repeated_within = 0.5;  // One key press may arrive twice: from the terminal, and from a launcher.
  while (sem_wait(&watchdog_call) != 0) {
  }
  auto const start = std::chrono::steady_clock::now();
  double delay = allowed_delay, waited = 0;
  for (int first_interruptions = 0; waited < delay;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    waited = Seconds(std::chrono::steady_clock::now() - start).count();
    if (waited < repeated_within) first_interruptions = interruptions;
    if (interruptions > first_interruptions && first_interruptions > 0) break;
    delay = std::max(delay, allowed_delay.load());
  }
  int const number = ending_signal;
  if (waited > 0) {
    dprintf(STDERR_FILENO, "%s: stopped by %s in the middle of a step, and so with no new checkpoint\n",
            program.c_str(), number == SIGINT ? "SIGINT" : "SIGTERM");
  }
  std::signal(number, SIG_DFL);
  raise(number);
  _exit(128 + number);  // The first process of a container is spared by signals that it does not catch.
}

}  // namespace

void catch_stop_signals(std::string const& program) {
  sem_init(&watchdog_call, 0, 0);
  catch_signal(SIGUSR1);
  catch_signal(SIGTERM);
  // A shell has the jobs that a script starts in the background ignore Ctrl-C.
  if (std::signal(SIGINT, SIG_IGN) != SIG_IGN) catch_signal(SIGINT);
  std::thread(watch, program).detach();
}

TerminationDelay::TerminationDelay(double seconds) : previous_(allowed_delay) { extend(seconds); }

TerminationDelay::~TerminationDelay() {
  if (ending_signal == 0) allowed_delay = previous_;
}

void TerminationDelay::extend(double seconds) { allowed_delay = std::max(seconds, allowed_delay.load()); }

int stop_signal() { return caught_signal; }

}  // namespace quadriga::app
