#pragma once

#include <functional>
#include <memory>

#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga::device::backend {

/// Launches that the device can repeat with no help from the host.
class Recording {
 public:
  virtual ~Recording() = default;
  virtual void launch() const = 0;
};

/// Records `launches` without running them. Null if the back end cannot, or not on this stream.
[[nodiscard]] std::unique_ptr<Recording> record(Exec const& exec, std::function<void()> const& launches);

}  // namespace quadriga::device::backend
