// What starting up and a Context need of a device, beyond what Kokkos offers. Each back end in core/device defines
// these, and the byte copies that vector.hpp declares.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga {

/// How many GPUs this rank sees, if the back end can tell before Kokkos starts. Throws if it needs one and has none.
[[nodiscard]] std::optional<int> count_devices();

/// The GPU that this thread has chosen, if the back end can tell before Kokkos starts.
[[nodiscard]] std::optional<int> current_device();

/// Makes a GPU this thread's, if the back end can before Kokkos starts. A failure is left for Kokkos to meet.
void make_current(int device);

/// The model of the GPU in use, or nothing on the host.
[[nodiscard]] std::string device_name();

/// A number that ranks on one node have in common if they use the same GPU, however each of them numbers it.
[[nodiscard]] Index device_identity();

/// The GPU's free memory, if the back end can tell.
[[nodiscard]] std::optional<double> free_device_bytes();

/// Undoes settings of Kokkos that slow the kernels on `exec`.
void prepare_device(Exec const& exec);

/// A queue of work on the device.
class Stream {
 public:
  virtual ~Stream() = default;
  [[nodiscard]] virtual Exec exec() const { return {}; }
};

[[nodiscard]] std::unique_ptr<Stream> make_stream();

/// A point in a queue, for which the host can wait while later work goes on. Without a form of its own, a back end
/// waits for the queue when the point is recorded.
class Event {
 public:
  virtual ~Event() = default;
  virtual void record(Exec const& exec) { exec.fence(); }
  virtual void wait() {}
};

[[nodiscard]] std::unique_ptr<Event> make_event();

}  // namespace quadriga
