// How much memory there is, and how much has been used.
#pragma once

#include <string>
#include <string_view>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {

class Communicator;
class Context;

/// Bytes that one rank is about to take. They are doubles, so that an absurd size cannot overflow.
struct MemoryNeed {
  double device = 0;  ///< In views. On a host back end this is host memory too.
  double host = 0;
};

/// Throws InputError on every rank if any rank needs more than it can have, naming `what`, the need and the limit.
/// The needs of the ranks that share a node, or a GPU, count together. Collective.
void require_memory(Context const& context, MemoryNeed need, std::string_view what);

/// Whether require_memory() would pass. Collective.
[[nodiscard]] bool has_room(Context const& context, MemoryNeed need);

/// A rank's part of what is free on its node and its GPU, for memory that it takes without asking the others.
class MemoryShare {
 public:
  /// All of it.
  MemoryShare() = default;

  /// In proportion to what each rank says it needs, and so by default even. Collective.
  explicit MemoryShare(Communicator const& comm, MemoryNeed need = {1, 1});

  /// As require_memory(), but on this rank alone.
  void require(MemoryNeed need, std::string_view what) const;

 private:
  double of_device_ = 1, of_host_ = 1;
};

/// Host memory that can be taken without swapping, within the limit of the job's control group.
[[nodiscard]] double free_host_bytes();

/// What the node holds of files, and would drop if the memory were needed.
[[nodiscard]] double cached_file_bytes();

/// As in "1.5 GiB".
[[nodiscard]] std::string describe_bytes(double bytes);

/// Starts counting the allocations of Kokkos views, beside any Kokkos tool that is loaded. A Session does this.
void track_allocations();

/// How many views this rank has allocated since track_allocations().
[[nodiscard]] Index view_allocations();

/// This rank's largest resident host memory plus its largest total of views on a GPU, in bytes.
[[nodiscard]] Index peak_memory_bytes();

}  // namespace quadriga
