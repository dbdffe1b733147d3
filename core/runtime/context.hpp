#pragma once

#include <memory>

#include "quadriga/core/runtime/communicator.hpp"
#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga {

class Stream;

struct ContextOptions {
  /// Whether MPI is given the memory that kernels use. Otherwise messages are staged in pinned host buffers.
  bool gpu_aware_mpi = runs_on_host;
};

/// The place where work runs: a group of ranks, and a queue on each rank's device.
/// It needs MPI and Kokkos to be initialised, by a Session or by the caller, and outlives all that is made with it.
class Context {
 public:
  /// With a stream of its own. Collective.
  explicit Context(MPI_Comm ranks, ContextOptions const& options = {});

  /// Adopts the caller's stream and its device, as in Kokkos::Cuda(stream), so that work is ordered with the caller's
  /// own. The stream must outlive the context, and be of the device on which Kokkos was started. Collective.
  Context(MPI_Comm ranks, Exec const& exec, ContextOptions const& options = {});
  Context(Context const&) = delete;
  Context& operator=(Context const&) = delete;
  ~Context();

  [[nodiscard]] Exec const& exec() const { return exec_; }
  [[nodiscard]] Communicator const& comm() const { return comm_; }
  [[nodiscard]] int rank() const { return comm_.rank(); }
  [[nodiscard]] int ranks() const { return comm_.size(); }
  [[nodiscard]] int ranks_on_node() const { return ranks_on_node_; }

  /// Whether MPI can read and write the memory that kernels use.
  [[nodiscard]] bool mpi_reads_device() const { return options_.gpu_aware_mpi; }

 private:
  ContextOptions options_;
  Communicator comm_;
  int ranks_on_node_;
  std::unique_ptr<Stream> stream_;
  Exec exec_;
};

}  // namespace quadriga
