#pragma once

#include <string>

namespace quadriga::app {

/// Makes a closed pipe an error like any other, where it would have ended the process. A standard stream that is
/// closed from the start gets a stand-in, so that no file takes its number and has messages written into it.
void guard_standard_streams();

/// Prints `text` on standard output, or keeps it in that stream's buffer.
void print_output(std::string const& text);

/// Sends on all that has been printed. If any of it was lost, says so on standard error and returns false.
[[nodiscard]] bool flush_output(std::string const& program);

}  // namespace quadriga::app
