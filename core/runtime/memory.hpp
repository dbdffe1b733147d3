// How much memory there is, and how much has been used.
#pragma once

#include <string_view>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {

class Context;

/// Bytes that one rank is about to take. They are doubles, so that an absurd size cannot overflow.
struct MemoryNeed {
  double device = 0;  ///< In views. On a host back end this is host memory too.
  double host = 0;
};

/// Throws InputError on every rank if any rank needs more than it can have, naming `what`, the need and the limit.
/// The ranks of a node are taken to share its host memory evenly. Collective.
void require_memory(Context const& context, MemoryNeed need, std::string_view what);

/// Starts counting the allocations of Kokkos views, beside any Kokkos tool that is loaded. A Session does this.
void track_allocations();

/// How many views this rank has allocated since track_allocations().
[[nodiscard]] Index view_allocations();

/// This rank's largest resident host memory plus its largest total of views on a GPU, in bytes.
[[nodiscard]] Index peak_memory_bytes();

}  // namespace quadriga
