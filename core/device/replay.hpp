#pragma once

#include <functional>
#include <memory>

#include "quadriga/core/runtime/context.hpp"

namespace quadriga {

namespace device::backend {
class Recording;
}

/// A fixed sequence of launches that is run many times. On CUDA or HIP with one rank it is recorded once as a graph,
/// and replayed at a fraction of the cost of launching; everywhere else `launches` is simply called.
///
/// So `launches` must do the same on every call: whatever changes between runs lives in device memory. It may use an
/// Exchange, but must not otherwise wait for the device, and must not allocate. That includes the scratch space of a
/// Kokkos reduction or scan, which grows on first use: launch those once beforehand.
class Replay {
 public:
  /// Records `launches` if it can. Nothing is run.
  Replay(Context const& context, std::function<void()> launches);
  Replay(Replay&&) noexcept;
  Replay& operator=(Replay&&) noexcept;
  ~Replay();

  /// Asynchronous.
  void run() const;

 private:
  std::function<void()> launches_;
  std::unique_ptr<device::backend::Recording> recording_;
};

}  // namespace quadriga
