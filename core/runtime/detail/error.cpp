#include "quadriga/core/runtime/error.hpp"

#include <new>

namespace quadriga {

Failure Failure::from(std::exception const& error) {
  if (dynamic_cast<std::bad_alloc const*>(&error) != nullptr) return {false, "out of memory"};
  return {dynamic_cast<InputError const*>(&error) != nullptr, error.what()};
}

void Failure::raise() const {
  if (bad_input) throw InputError(message);
  throw SystemError(message);
}

}  // namespace quadriga
