// MPI and Kokkos inside an interpreter, whose threads call at will and whose objects die at any time.
#pragma once

#include <memory>
#include <optional>

#include "python/binding/binding.hpp"
#include "quadriga/core/runtime/context.hpp"

namespace quadriga::python {

class Ranks {
 public:
  Ranks(MPI_Comm ranks, ContextOptions const& options) : context(ranks, options) {}

  Context context;
};

/// While it lives, this thread alone uses the library, and the library's GPU is its current one.
class Turn {
 public:
  /// Waits for the thread that has its turn. Throws if the library cannot be used, or once `gives_up` says so.
  explicit Turn(std::function<bool()> const& gives_up = {});
  Turn(Turn const&) = delete;
  Turn& operator=(Turn const&) = delete;
  ~Turn();

  /// Runs the caller's code, during which any thread may take a turn, this one included.
  void step_aside(std::function<void()> const& work);

 private:
  std::optional<int> callers_device_;
};

/// Destroys an object of the library: now, or else at the end of the turn that is under way. It never waits.
void dispose(std::shared_ptr<void> object) noexcept;

/// The same object, whose last owner disposes of it.
template <class T>
[[nodiscard]] std::shared_ptr<T> disposable(std::shared_ptr<T> object) {
  T* const pointer = object.get();
  return {pointer, [owner = std::shared_ptr<void>(std::move(object))](T*) mutable { dispose(std::move(owner)); }};
}

}  // namespace quadriga::python
