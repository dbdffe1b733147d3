#pragma once

#include <exception>
#include <stdexcept>
#include <string>

namespace quadriga {

/// Bad usage or input, or a problem past a stated limit. Names the place, what was found, and what would do.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The system failed: disk, memory, device or network.
class SystemError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `work` and returns its result. If it throws an InputError, `place` and a colon are put before the message.
template <class Work>
auto blaming(std::string const& place, Work const& work) {
  try {
    return work();
  } catch (InputError const& error) {
    throw InputError(place + ": " + error.what());
  }
}

/// An exception in a form that can travel between ranks. All but an InputError count as the system's failure.
struct Failure {
  bool bad_input = false;
  std::string message;

  [[nodiscard]] static Failure from(std::exception const& error);
  [[noreturn]] void raise() const;
};

}  // namespace quadriga
