// How long work reports its progress, is paused, and is saved and restored. It is the same in all four domains.
#pragma once

#include <functional>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {

class CheckpointReader;
class CheckpointWriter;

/// Told now and then that `done` of `total` units of long work are finished. May be empty. Never communicates.
using Progress = std::function<void(Index done, Index total)>;

/// Asked between two steps of long work whether to return there, with the work unfinished. Every rank asks at the same
/// steps and must get the same answer. May be empty.
using Pause = std::function<bool()>;

/// Keeps the latest saved state of one piece of work. See MemoryCheckpoint and io::CheckpointFile.
/// Every call is collective, and gives the same answer on every rank.
class CheckpointStore {
 public:
  using Write = std::function<void(CheckpointWriter&)>;
  using Read = std::function<void(CheckpointReader&)>;

  virtual ~CheckpointStore() = default;

  /// Asked between two steps, if the work is not paused there: whether to save it now and then continue.
  [[nodiscard]] virtual bool save_is_due() { return false; }

  /// Replaces the state by what `write` writes.
  virtual void save(Write const& write) = 0;

  /// If there is a state, calls `read` on it and returns true.
  virtual bool restore(Read const& read) = 0;
};

struct RunControl {
  Progress progress = {};
  Pause pause = {};
  /// A run resumes from the state in this store, if there is one. It saves its own when it is paused, and whenever the
  /// store says that a save is due.
  CheckpointStore* checkpoints = nullptr;

  /// For the work itself: calls `read` if there is a state to resume from, and says whether there was.
  template <class Read>
  bool restore(Read const& read) const {
    return checkpoints != nullptr && checkpoints->restore(std::cref(read));
  }

  /// For the work itself. `advance(interrupt)` takes at least one step, continues until the end or until the Pause
  /// `interrupt` says so, and returns whether it has reached the end. So does this function.
  template <class Advance, class Write>
  bool drive(Advance const& advance, Write const& write) const {
    bool paused = false;
    Pause const interrupt = [this, &paused] {
      paused = pause && pause();
      return paused || (checkpoints != nullptr && checkpoints->save_is_due());
    };
    while (!advance(interrupt)) {
      if (checkpoints != nullptr) checkpoints->save(std::cref(write));
      if (paused) return false;
    }
    return true;
  }
};

}  // namespace quadriga
