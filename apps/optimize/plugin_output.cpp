#include "apps/optimize/plugin_output.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

namespace quadriga::app {
namespace {

void send_output_to(int descriptor) {
  std::cout.flush();
  std::fflush(stdout);
  dup2(descriptor, STDOUT_FILENO);
}

}  // namespace

DivertedOutput::DivertedOutput() : original_(dup(STDOUT_FILENO)) {
  if (original_ >= 0) send_output_to(STDERR_FILENO);
}

DivertedOutput::~DivertedOutput() {
  if (original_ < 0) return;
  send_output_to(original_);
  close(original_);
  std::atexit([] { send_output_to(STDERR_FILENO); });  // The last to be registered is the first to run.
}

}  // namespace quadriga::app
