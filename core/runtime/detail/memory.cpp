#include "quadriga/core/runtime/memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "quadriga/core/runtime/backend.hpp"
#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/detail/host.hpp"

namespace quadriga {
namespace {

namespace tools = Kokkos::Tools::Experimental;

std::atomic<Index> allocations = 0, device_bytes = 0, peak_device_bytes = 0;
tools::EventSet loaded_tool{};

bool on_gpu(Kokkos::Tools::SpaceHandle const& space) {
  return !runs_on_host && std::strcmp(space.name, Memory::name()) == 0;
}

void on_allocate(Kokkos::Tools::SpaceHandle space, char const* label, void const* data, std::uint64_t bytes) {
  ++allocations;
  if (runs_on_host) detail::advise_huge_pages(data, bytes);
  if (on_gpu(space)) peak_device_bytes = std::max<Index>(peak_device_bytes, device_bytes += static_cast<Index>(bytes));
  if (loaded_tool.allocate_data != nullptr) loaded_tool.allocate_data(space, label, data, bytes);
}

void on_deallocate(Kokkos::Tools::SpaceHandle space, char const* label, void const* data, std::uint64_t bytes) {
  if (on_gpu(space)) device_bytes -= static_cast<Index>(bytes);
  if (loaded_tool.deallocate_data != nullptr) loaded_tool.deallocate_data(space, label, data, bytes);
}

double on_host(MemoryNeed need) { return need.host + (runs_on_host ? need.device : 0); }

void require_within(double need, double limit, char const* kind, std::string_view what) {
  if (need <= limit) return;
  throw InputError(std::string(what) + " needs " + describe_bytes(need) + " of " + kind +
                   " memory on a rank that has " + describe_bytes(limit) +
                   " free; use more nodes or a smaller problem");
}

}  // namespace

MemoryShare::MemoryShare(Communicator const& comm, MemoryNeed need) {
  struct Claim {
    std::size_t node;
    Index device;
    MemoryNeed need;
  };
  Claim const own{detail::node_identity(), device_identity(), need};
  MemoryNeed total;
  for (Claim const& claim : comm.all_gather(own)) {
    if (claim.node == own.node) total.host += on_host(claim.need);
    if (claim.node == own.node && claim.device == own.device) total.device += claim.need.device;
  }
  if (total.host > on_host(need)) of_host_ = on_host(need) / total.host;
  if (total.device > need.device) of_device_ = need.device / total.device;
}

void MemoryShare::require(MemoryNeed need, std::string_view what) const {
  // Asking the system what is free takes longer than the whole of a problem that is this small.
  if (constexpr double slight = 1 << 20; need.device + need.host < slight) return;
  if (auto const free = free_device_bytes()) require_within(need.device, of_device_ * *free, "GPU", what);
  if (on_host(need) > 0) {
    require_within(on_host(need), std::min(of_host_ * free_host_bytes(), detail::free_address_bytes()), "host", what);
  }
}

void require_memory(Context const& context, MemoryNeed need, std::string_view what) {
  MemoryShare const share(context.comm(), need);
  context.comm().agree([&] { share.require(need, what); });
}

bool has_room(Context const& context, MemoryNeed need) {
  try {
    require_memory(context, need, "");
    return true;
  } catch (InputError const&) {
    return false;
  }
}

void track_allocations() {
  if (tools::get_callbacks().allocate_data == on_allocate) return;
  loaded_tool = tools::get_callbacks();
  tools::set_allocate_data_callback(on_allocate);
  tools::set_deallocate_data_callback(on_deallocate);
}

Index view_allocations() { return allocations; }

Index peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return Index{usage.ru_maxrss} * 1024 + peak_device_bytes;
}

}  // namespace quadriga
