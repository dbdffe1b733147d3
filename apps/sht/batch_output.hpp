#pragma once

#include <memory>

#include "apps/common/checkpoints.hpp"
#include "apps/sht/task.hpp"

namespace quadriga::app::sht {

/// Where the entries of a batch go as they are computed, and its checkpoints. All is collective.
///
/// A result may be far too large to copy for each checkpoint. So once a run has a checkpoint, entries go straight into
/// that, and saving only flushes them and then overwrites the few numbers that say how many count. They are copied to
/// the output once, at the end.
class BatchOutput {
 public:
  BatchOutput(Job& job, Request const& request, Task& task);

  [[nodiscard]] bool stores() const { return !job_.options().output.empty(); }
  [[nodiscard]] Checkpoints& checkpoints() { return checkpoints_; }

  /// Restores the task's tally if the run goes on from a checkpoint, and returns how many entries are done.
  [[nodiscard]] Index resume();

  void store(Index entry, std::span<double const> output);

  /// Once the first `done` entries are stored. Returns whether to go on.
  bool checkpoint(Index done);

  /// Once all are.
  void commit();

 private:
  enum class Place { output, first_checkpoint, checkpoint };

  /// Starts a file there, and brings `done` entries along.
  void move_to(Place place, Index done);
  void write_progress(io::ResultFile& file, Index done) const;

  Job& job_;
  Task& task_;
  io::SkyLayout layout_;
  io::Location target_;
  Checkpoints checkpoints_;
  Place place_ = Place::output;
  std::unique_ptr<io::ResultFile> file_;
};

}  // namespace quadriga::app::sht
