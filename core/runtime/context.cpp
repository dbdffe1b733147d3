#include "quadriga/core/runtime/context.hpp"

#include "quadriga/core/runtime/detail/device.hpp"

namespace quadriga {

Context::Context(MPI_Comm ranks, ContextOptions const& options)
    : options_(options),
      comm_(ranks),
      ranks_on_node_(comm_.node().size()),
      stream_(detail::make_stream()),
      exec_(stream_->exec()) {}

Context::~Context() = default;

Communicator const& comm_of(Context const& context) { return context.comm(); }

}  // namespace quadriga
