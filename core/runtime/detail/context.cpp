#include "quadriga/core/runtime/context.hpp"

#include "quadriga/core/runtime/backend.hpp"

namespace quadriga {
namespace {

/// On CUDA, Kokkos 3.4 goes to its allocator in every launch of teams for as long as it has no second-level scratch.
void reserve_team_scratch(Exec const& exec) {
  auto policy = teams(exec, 1, 256);
  policy.set_scratch_size(1, Kokkos::PerTeam(8));
  Kokkos::parallel_for("quadriga::runtime::reserve_team_scratch"_label, policy, KOKKOS_LAMBDA(Team const&){});
}

}  // namespace

Context::Context(MPI_Comm ranks, ContextOptions const& options)
    : options_(options),
      comm_(ranks),
      ranks_on_node_(comm_.node().size()),
      stream_(make_stream()),
      exec_(stream_->exec()) {
  reserve_team_scratch(exec_);
}

Context::Context(MPI_Comm ranks, Exec const& exec, ContextOptions const& options)
    : options_(options), comm_(ranks), ranks_on_node_(comm_.node().size()), exec_(exec) {
  prepare_device(exec_);
  reserve_team_scratch(exec_);
}

Context::~Context() = default;

Communicator const& comm_of(Context const& context) { return context.comm(); }

}  // namespace quadriga
