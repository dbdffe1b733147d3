#include "quadriga/core/runtime/checkpoint.hpp"

#include <algorithm>
#include <numeric>

namespace quadriga {

Index CheckpointReader::read_count(std::string const& name, Index most) const {
  Index const count = integer(name).value_or(-1);
  if (count < 0 || count > most) refuse(name);
  return count;
}

void CheckpointReader::read(std::string const& name, Index first, Values values) const {
  require_range(name, first, std::visit([](auto span) { return Index{std::ssize(span)}; }, values));
  read_range(name, first, values);
}

void CheckpointReader::require_range(std::string const& name, Index first, Index count) const {
  std::optional<Index> const total = size(name);
  if (comm().any(!total || first < 0 || count < 0 || count > *total - first)) refuse(name);
}

class MemoryCheckpoint::Access final : public CheckpointWriter, public CheckpointReader {
 public:
  explicit Access(MemoryCheckpoint& store) : store_(store) {}

  [[nodiscard]] Communicator const& comm() const override { return *store_.comm_; }

  void write_integer(std::string const& name, Index value) override { store_.integers_[name] = value; }

  void write(std::string const& name, std::vector<Index> const& shape, Index first,
             CheckpointWriter::Values values) override {
    auto const bytes = std::visit([](auto span) { return std::as_bytes(span); }, values);
    Index const total = std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies{});
    comm().agree([&] { store_.arrays_[name] = {total, first, values.index(), {bytes.begin(), bytes.end()}}; });
  }

  [[nodiscard]] std::optional<Index> size(std::string const& name) const override {
    auto const found = store_.arrays_.find(name);
    return found == store_.arrays_.end() ? std::nullopt : std::optional(found->second.total);
  }

  [[noreturn]] void refuse(std::string const& name) const override {
    throw InputError("the saved '" + name + "' is missing, or belongs to other work");
  }

 private:
  /// In bytes from the start of an array.
  struct Range {
    Index begin, end;

    [[nodiscard]] Range within(Range other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
    [[nodiscard]] bool empty() const { return end <= begin; }
  };

  [[nodiscard]] std::optional<Index> integer(std::string const& name) const override {
    auto const found = store_.integers_.find(name);
    return found == store_.integers_.end() ? std::nullopt : std::optional(found->second);
  }

  /// A rank broadcasts its part only if another rank asks for some of it.
  void read_range(std::string const& name, Index first, CheckpointReader::Values values) const override {
    Array& array = store_.arrays_.at(name);
    if (array.type != values.index()) refuse(name);
    auto const bytes = std::visit([](auto span) { return std::as_writable_bytes(span); }, values);
    Index const width = std::visit([](auto span) { return Index{sizeof(span[0])}; }, values);
    Range const wanted{first * width, first * width + std::ssize(bytes)};
    auto const parts = comm().all_gather(Range{array.first * width, array.first * width + std::ssize(array.bytes)});
    std::vector<std::byte> received;
    for (int rank = 0; rank < comm().size(); ++rank) {
      Range const part = parts[rank], overlap = wanted.within(part);
      bool const own = rank == comm().rank();
      std::vector<std::byte>& source = own ? array.bytes : received;
      if (comm().any(!own && !overlap.empty())) {
        comm().agree([&] { source.resize(part.end - part.begin); });
        comm().broadcast(std::span(source), rank);
      }
      if (overlap.empty()) continue;
      std::copy_n(source.begin() + (overlap.begin - part.begin), overlap.end - overlap.begin,
                  bytes.begin() + (overlap.begin - wanted.begin));
    }
  }

  MemoryCheckpoint& store_;
};

void MemoryCheckpoint::save(Write const& write) {
  holds_state_ = false;
  integers_.clear();
  arrays_.clear();
  Access access(*this);
  write(access);
  holds_state_ = true;
}

bool MemoryCheckpoint::restore(Read const& read) {
  Access access(*this);
  if (holds_state_) read(access);
  return holds_state_;
}

}  // namespace quadriga
