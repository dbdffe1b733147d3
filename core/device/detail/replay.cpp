#include "quadriga/core/device/replay.hpp"

#include "quadriga/core/device/backends/recording.hpp"
#include "quadriga/core/runtime/backend.hpp"

namespace quadriga {

Replay::Replay(Context const& context, std::function<void()> launches) : launches_(std::move(launches)) {
  // Messages need the host. So does a Kokkos tool that watches kernels or regions, which waits for each.
  auto const tool = Kokkos::Tools::Experimental::get_callbacks();
  bool const watched = tool.begin_parallel_for != nullptr || tool.push_region != nullptr;
  if (context.ranks() == 1 && !watched) recording_ = device::backend::record(context.exec(), launches_);
}

Replay::Replay(Replay&&) noexcept = default;
Replay& Replay::operator=(Replay&&) noexcept = default;
Replay::~Replay() = default;

void Replay::run() const {
  if (recording_) {
    recording_->launch();
  } else {
    launches_();
  }
}

}  // namespace quadriga
