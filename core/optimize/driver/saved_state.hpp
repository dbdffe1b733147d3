// An optimiser's state in a checkpoint: its flat arrays, in the group "state".
#pragma once

#include "quadriga/core/optimize/state.hpp"
#include "quadriga/core/runtime/checkpoint.hpp"

namespace quadriga::optimize::detail {

class GroupWriter final : public StateWriter {
 public:
  explicit GroupWriter(CheckpointWriter& writer) : writer_(&writer) {}

  void write(std::string const& name, Index total, Index first, std::span<double const> part) override {
    writer_->write("state/" + name, {total}, first, part);
  }
  void write(std::string const& name, Index total, Index first, std::span<Index const> part) override {
    writer_->write("state/" + name, {total}, first, part);
  }

 private:
  CheckpointWriter* writer_;
};

class GroupReader final : public StateReader {
 public:
  explicit GroupReader(CheckpointReader const& reader) : reader_(&reader) {}

  void read(std::string const& name, Index first, std::span<double> part) override {
    reader_->read("state/" + name, first, part);
  }
  void read(std::string const& name, Index first, std::span<Index> part) override {
    reader_->read("state/" + name, first, part);
  }
  [[nodiscard]] bool has(std::string const& name) const override { return reader_->size("state/" + name).has_value(); }
  void refuse(std::string const& name) const override { reader_->refuse("state/" + name); }

 private:
  CheckpointReader const* reader_;
};

}  // namespace quadriga::optimize::detail
