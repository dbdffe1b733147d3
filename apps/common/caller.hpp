#pragma once

#include "quadriga/core/runtime/checkpoint.hpp"

namespace quadriga::app {

/// What runs a command inside its own process, in place of main(), as Python does. Its Job writes no checkpoint, and
/// prints no notes.
class Caller {
 public:
  virtual ~Caller() = default;

  /// Whether it wants this rank to stop. Is asked between the steps of a loop with Checkpoints.
  [[nodiscard]] virtual bool is_interrupted() = 0;

  /// Is called whenever rank 0 shows progress, and may throw.
  virtual void on_progress() = 0;

  /// Takes the datasets that are on the host.
  [[nodiscard]] virtual CheckpointWriter& datasets() = 0;
};

}  // namespace quadriga::app
