#include "apps/common/standard_streams.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

namespace quadriga::app {

void guard_standard_streams() {
  for (int const stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // A new file takes the lowest free number. Writes to this one fail, as they would have.
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  // Unlike SIG_IGN, a handler is not passed on to the programs that a plugin starts.
  struct sigaction action = {};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESTART;
  sigaction(SIGPIPE, &action, nullptr);
}

void print_output(std::string const& text) { std::fputs(text.c_str(), stdout); }

bool flush_output(std::string const& program) {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return true;
  std::fprintf(stderr, "%s: standard output cannot be written: %s\n", program.c_str(), std::strerror(errno));
  return false;
}

}  // namespace quadriga::app
