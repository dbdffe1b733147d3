#pragma once

#include <memory>

#include "apps/common/checkpoints.hpp"
#include "apps/sht/task.hpp"

namespace quadriga::app::sht {

/// Where the entries of a batch go as they are computed, and its checkpoints. All is collective.
///
/// A result may be far too large to copy for each checkpoint. So once a run has a checkpoint, entries go straight into
/// that, and saving only flushes them and then overwrites the few numbers that say how many count and what their
/// checksum is. They are copied to the output once, at the end, or as soon as the checkpoint cannot take more.
class BatchOutput {
 public:
  BatchOutput(Job& job, Request const& request, Task& task);
  BatchOutput(BatchOutput const&) = delete;
  BatchOutput& operator=(BatchOutput const&) = delete;
  /// Removes a checkpoint in which no entry counts yet.
  ~BatchOutput();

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
  /// An older checkpoint has no checksum of its entries, and so the next one is written anew.
  enum class Place { output, older_checkpoint, checkpoint };

  /// The checksum of the first entries.
  struct Checked {
    Index entries = 0;
    std::uint32_t crc = 0;
  };

  [[nodiscard]] Index trusted_entries(io::Hdf5Object const& older, Index done) const;
  void extend_checksum(io::ResultFile& file, Index done);
  [[nodiscard]] std::vector<double> progress(Index done) const;
  void write_progress(io::ResultFile& file, Index done);

  /// These start a file there, and bring `done` entries along.
  void move_to_output(Index done);
  void move_to_checkpoint(Index done);
  void bring_entries(io::ResultFile& next, Index done);

  Job& job_;
  Task& task_;
  io::SkyLayout layout_;
  io::Location target_;
  Checkpoints checkpoints_;
  Place place_ = Place::output;
  std::unique_ptr<io::ResultFile> file_;
  Checked checked_;
  std::optional<std::string> failure_;  ///< Why entries could not go to the checkpoint.
};

}  // namespace quadriga::app::sht
