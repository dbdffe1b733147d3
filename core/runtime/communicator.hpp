#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/index.hpp"
#include "quadriga/core/runtime/partition.hpp"

namespace quadriga {

enum class Reduce { sum, min, max };

/// A group of ranks, and collective operations on host data. For device data, see Exchange.
/// Every operation is collective, and on one rank none calls MPI.
class Communicator {
 public:
  /// Works on a private duplicate of `ranks`. MPI must stay initialised for as long as this object lives.
  explicit Communicator(MPI_Comm ranks);
  Communicator(Communicator const&) = delete;
  Communicator& operator=(Communicator const&) = delete;
  ~Communicator();

  /// The ranks that share this rank's node.
  [[nodiscard]] Communicator node() const;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] MPI_Comm handle() const { return handle_; }

  void barrier() const;

  /// Combines `values` element by element, in place. T is float, double, or a 32-bit or 64-bit integer.
  template <class T>
  void all_reduce(std::span<T> values, Reduce how) const;

  template <class T>
  [[nodiscard]] T all_reduce(T value, Reduce how) const {
    all_reduce(std::span<T>(&value, 1), how);
    return value;
  }

  /// Adds up `values` over the ranks, in place, while `work` runs. That may communicate too.
  void sum_while(std::span<double> values, std::function<void()> const& work) const;

  [[nodiscard]] bool any(bool condition) const { return all_reduce(condition ? 1 : 0, Reduce::max) != 0; }
  [[nodiscard]] bool all(bool condition) const { return !any(!condition); }

  /// Each rank's `value`, in rank order.
  template <class T>
  requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::vector<T> all_gather(T const& value) const {
    std::vector<T> values(size_);
    all_gather_bytes(&value, values.data(), sizeof(T));
    return values;
  }

  /// The partition in which each rank has as many elements as it says.
  [[nodiscard]] Partition partition(Index count) const { return Partition::from_counts(all_gather(count)); }

  /// Given how many elements this rank sends to each rank, returns how many it gets from each. It can also
  /// tell how many all ranks send together.
  [[nodiscard]] Partition incoming(Partition const& outgoing, Index* all_elements = nullptr) const;

  /// Sends part r of `elements`, as split by `outgoing`, to rank r, and returns what arrives, in the senders' order. No
  /// rank may send or get 2 GiB.
  template <class T>
  requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::vector<T> deliver(std::vector<T> const& elements, Partition const& outgoing) const {
    Partition const arriving = incoming(outgoing);
    std::vector<T> received(arriving.total());
    all_to_all_bytes(elements.data(), outgoing, received.data(), arriving, sizeof(T));
    return received;
  }

  /// Overwrites `values` with those of `root`.
  template <class T>
  void broadcast(std::span<T> values, int root) const {
    broadcast_bytes(std::as_writable_bytes(values), root);
  }
  void broadcast(std::string& text, int root) const;

  /// Runs `work`, which does not communicate, and returns its result.
  /// If it throws on any rank, then every rank throws the error of the lowest such rank.
  template <class Work>
  auto agree(Work&& work) const {
    using Result = decltype(work());
    if constexpr (std::is_void_v<Result>) {
      std::optional<Failure> failure;
      try {
        work();
      } catch (std::exception const& error) {
        failure = Failure::from(error);
      }
      if (auto const first = first_failure(failure)) first->raise();
    } else {
      std::optional<Result> result;
      agree([&] { result.emplace(work()); });
      return std::move(*result);
    }
  }

  /// The failure of the lowest rank that has one.
  [[nodiscard]] std::optional<Failure> first_failure(std::optional<Failure> const& own) const;

 private:
  struct Adopt {};
  Communicator(MPI_Comm owned, Adopt);
  void all_gather_bytes(void const* value, void* values, int bytes) const;
  void all_to_all_bytes(void const* send, Partition const& outgoing, void* receive, Partition const& arriving,
                        Index size) const;
  void broadcast_bytes(std::span<std::byte> bytes, int root) const;

  MPI_Comm handle_;
  int rank_ = 0;
  int size_ = 1;
};

class Context;

/// context.comm(), for files that hold no kernels and so do not include Kokkos.
[[nodiscard]] Communicator const& comm_of(Context const& context);

}  // namespace quadriga
