// An optimiser's state in a checkpoint: one dataset for each of its arrays, in the group "state".
#pragma once

#include "quadriga/core/optimize/state.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/hdf5/result_file.hpp"

namespace quadriga::io {

class OptimizerStateWriter final : public optimize::StateWriter {
 public:
  explicit OptimizerStateWriter(ResultFile& file) : file_(&file) {}

  void write(std::string const& name, Index total, Index first, std::span<double const> part) override;
  void write(std::string const& name, Index total, Index first, std::span<Index const> part) override;

 private:
  ResultFile* file_;
};

class OptimizerStateReader final : public optimize::StateReader {
 public:
  OptimizerStateReader(Communicator const& comm, Hdf5Object const& checkpoint)
      : comm_(&comm), checkpoint_(&checkpoint) {}

  void read(std::string const& name, Index first, std::span<double> part) override;
  void read(std::string const& name, Index first, std::span<Index> part) override;
  [[nodiscard]] bool has(std::string const& name) const override;
  void refuse(std::string const& name) const override;

 private:
  Communicator const* comm_;
  Hdf5Object const* checkpoint_;
};

}  // namespace quadriga::io
