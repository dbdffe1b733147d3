// The saved state of long work: named integers, and named arrays whose indices do not depend on the number of ranks.
// Every call is collective, with the same names in the same order on every rank.
#pragma once

#include <complex>
#include <map>
#include <variant>

#include "quadriga/core/runtime/communicator.hpp"
#include "quadriga/core/runtime/run_control.hpp"

namespace quadriga {

class CheckpointWriter {
 public:
  using Values = std::variant<std::span<std::int32_t const>, std::span<Index const>, std::span<double const>,
                              std::span<std::complex<double> const>>;

  virtual ~CheckpointWriter() = default;

  [[nodiscard]] virtual Communicator const& comm() const = 0;
  virtual void write_integer(std::string const& name, Index value) = 0;

  /// This rank has the array's elements from `first` on, counted in C order. It may have none.
  virtual void write(std::string const& name, std::vector<Index> const& shape, Index first, Values values) = 0;

  /// A 1-D array that is the ranks' parts, one after another.
  template <class T>
  void write_parts(std::string const& name, std::vector<T> const& part) {
    Partition const partition = comm().partition(std::ssize(part));
    write(name, {partition.total()}, partition.first(comm().rank()), std::span<T const>(part));
  }

  /// An array of which rank 0 has the whole.
  template <class T>
  void write_whole(std::string const& name, std::vector<Index> const& shape, std::vector<T> const& values) {
    write(name, shape, 0, std::span<T const>(values).first(comm().rank() == 0 ? values.size() : 0));
  }
};

/// A read throws InputError on every rank if what it asks for is not there.
class CheckpointReader {
 public:
  using Values =
      std::variant<std::span<std::int32_t>, std::span<Index>, std::span<double>, std::span<std::complex<double>>>;

  virtual ~CheckpointReader() = default;

  [[nodiscard]] virtual Communicator const& comm() const = 0;

  /// The number of elements of an array, if there is one of that name.
  [[nodiscard]] virtual std::optional<Index> size(std::string const& name) const = 0;

  /// Throws InputError for a part of the state that cannot be right. It alone is not collective.
  [[noreturn]] virtual void refuse(std::string const& name) const = 0;

  /// An integer that must be from 0 to `most`.
  [[nodiscard]] Index read_count(std::string const& name, Index most) const;

  /// An array's elements from `first` on. Each rank may ask for any range.
  void read(std::string const& name, Index first, Values values) const;

  template <class T>
  [[nodiscard]] std::vector<T> read(std::string const& name, Index first, Index count) const {
    require_range(name, first, count);
    auto values = comm().agree([&] { return std::vector<T>(count); });
    read_range(name, first, std::span<T>(values));
    return values;
  }

 private:
  [[nodiscard]] virtual std::optional<Index> integer(std::string const& name) const = 0;
  virtual void read_range(std::string const& name, Index first, Values values) const = 0;
  void require_range(std::string const& name, Index first, Index count) const;
};

/// Keeps a state in host memory, each rank the parts that it wrote. The same ranks must restore it.
class MemoryCheckpoint : public CheckpointStore {
 public:
  explicit MemoryCheckpoint(Communicator const& comm) : comm_(&comm) {}

  void save(Write const& write) override;
  bool restore(Read const& read) override;

 private:
  class Access;
  struct Array {
    Index total = 0, first = 0;
    std::size_t type = 0;  ///< Its place among the Values.
    std::vector<std::byte> bytes;
  };

  Communicator const* comm_;
  bool holds_state_ = false;
  std::map<std::string, Index> integers_;
  std::map<std::string, Array> arrays_;
};

}  // namespace quadriga
