#pragma once

#include <deque>

#include "quadriga/core/optimize/simulation.hpp"
#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::optimize::detail {

/// Hands rank 0's points to the workers of all ranks, and brings their responses back. The ranks meet in rounds, which
/// are short beside an evaluation and do not wait for one.
class Dispatcher {
 public:
  /// Refers to the first two. Collective.
  Dispatcher(Communicator const& comm, Workers& workers, Index dimension, Index outputs);

  /// Over all ranks.
  [[nodiscard]] Index slots() const { return slots_; }

  /// On rank 0. The point goes out with the next round, to the slot that has been free the longest.
  void submit(Index number, std::vector<double> const& point);

  /// One round. It returns nothing on every rank if rank 0 `ends` them, which abandons what is in flight. Otherwise
  /// rank 0 gets the evaluations that have ended. If a rank's workers throw, every rank throws that. Collective.
  [[nodiscard]] std::optional<std::vector<Evaluation>> round(bool ends);

  /// On rank 0: the seconds of all responses so far.
  [[nodiscard]] double busy_seconds() const { return busy_seconds_; }

 private:
  struct Flight {
    Index number;
    int rank;
    std::vector<double> point;
  };

  [[nodiscard]] std::vector<char> work(std::span<double const> orders, double wait);
  [[nodiscard]] std::vector<Evaluation> land(std::span<char const> packed);

  Communicator const& comm_;
  Workers& workers_;
  Index dimension_, outputs_, slots_ = 0, responses_ = 0;
  std::deque<int> free_;  ///< The rank of each free slot.
  std::vector<Flight> flights_;
  std::vector<double> orders_;  ///< A rank, a number and a point each.
  double busy_seconds_ = 0;
};

}  // namespace quadriga::optimize::detail
