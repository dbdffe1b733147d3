#pragma once

#include <memory>

#include "quadriga/core/runtime/communicator.hpp"
#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga {

namespace detail {
class Stream;
}

struct ContextOptions {
  bool gpu_aware_mpi = false;  ///< MPI takes device pointers. Otherwise messages go through pinned host buffers.
};

/// The place where work runs: a group of ranks, and a queue on each rank's device.
/// It needs MPI and Kokkos to be initialised, by a Session or by the caller, and outlives all that is made with it.
class Context {
 public:
  /// Collective.
  explicit Context(MPI_Comm ranks, ContextOptions const& options = {});
  Context(Context const&) = delete;
  Context& operator=(Context const&) = delete;
  ~Context();

  [[nodiscard]] Exec const& exec() const { return exec_; }
  [[nodiscard]] Communicator const& comm() const { return comm_; }
  [[nodiscard]] int rank() const { return comm_.rank(); }
  [[nodiscard]] int ranks() const { return comm_.size(); }
  [[nodiscard]] int ranks_on_node() const { return ranks_on_node_; }

  /// Whether MPI can read and write the memory that kernels use.
  [[nodiscard]] bool mpi_reads_device() const { return runs_on_host || options_.gpu_aware_mpi; }

 private:
  ContextOptions options_;
  Communicator comm_;
  int ranks_on_node_;
  std::unique_ptr<detail::Stream> stream_;
  Exec exec_;
};

}  // namespace quadriga
