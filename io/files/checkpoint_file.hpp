// Saved states in HDF5. An array is a dataset, and an integer an attribute.
#pragma once

#include <chrono>

#include "quadriga/core/runtime/checkpoint.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/hdf5/result_file.hpp"

namespace quadriga::io {

class Hdf5Writer final : public CheckpointWriter {
 public:
  Hdf5Writer(Communicator const& comm, ResultFile& file) : comm_(&comm), file_(&file) {}

  [[nodiscard]] Communicator const& comm() const override { return *comm_; }
  void write_integer(std::string const& name, Index value) override { file_->set_integer(name, value); }
  void write(std::string const& name, std::vector<Index> const& shape, Index first, Values values) override;

 private:
  Communicator const* comm_;
  ResultFile* file_;
};

class Hdf5Reader final : public CheckpointReader {
 public:
  Hdf5Reader(Communicator const& comm, Hdf5Object const& checkpoint) : comm_(&comm), checkpoint_(&checkpoint) {}

  [[nodiscard]] Communicator const& comm() const override { return *comm_; }
  [[nodiscard]] std::optional<Index> size(std::string const& name) const override;
  [[noreturn]] void refuse(std::string const& name) const override;

 private:
  [[nodiscard]] std::optional<Index> integer(std::string const& name) const override;
  void read_range(std::string const& name, Index first, Values values) const override;

  Communicator const* comm_;
  Hdf5Object const* checkpoint_;
};

/// Keeps a state in an HDF5 file, from which any number of ranks can resume. A save replaces the file whole or not at
/// all. Both saving and restoring throw InputError if the location holds anything but a checkpoint of this problem.
class CheckpointFile : public CheckpointStore {
 public:
  /// `problem` is any text that identifies the work. With an `interval`, a save is due every so many seconds.
  CheckpointFile(Communicator const& comm, Location location, std::string problem, std::optional<double> interval = {});

  [[nodiscard]] bool save_is_due() override;
  void save(Write const& write) override;
  bool restore(Read const& read) override;

 private:
  [[nodiscard]] std::optional<Hdf5Object> open() const;

  Communicator const* comm_;
  Location location_;
  std::string problem_;
  std::optional<double> interval_;
  std::chrono::steady_clock::time_point last_save_ = std::chrono::steady_clock::now();
};

}  // namespace quadriga::io
