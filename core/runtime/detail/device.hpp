// What Kokkos does not offer for a device. device_cuda.cpp has it for CUDA, and device_portable.cpp for all others.
// They also hold the byte copies that vector.hpp declares.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga::detail {

/// How many GPUs this rank sees, if the back end can tell before Kokkos starts. Throws if it needs one and has none.
[[nodiscard]] std::optional<int> count_devices();

/// The model of the GPU in use, or nothing on the host.
[[nodiscard]] std::string device_name();

/// A number that ranks on one node have in common if they use the same GPU, however each of them numbers it.
[[nodiscard]] Index device_identity();

/// The GPU's free memory, if the back end can tell.
[[nodiscard]] std::optional<double> free_device_bytes();

/// A queue of work on the device.
class Stream {
 public:
  virtual ~Stream() = default;
  [[nodiscard]] virtual Exec exec() const { return {}; }
};

[[nodiscard]] std::unique_ptr<Stream> make_stream();

/// Launches that the device can repeat with no help from the host.
class Recording {
 public:
  virtual ~Recording() = default;
  virtual void launch() const = 0;
};

/// Records `launches` without running them. Null if the back end cannot.
[[nodiscard]] std::unique_ptr<Recording> record(Exec const& exec, std::function<void()> const& launches);

}  // namespace quadriga::detail
