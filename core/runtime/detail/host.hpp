// What Linux says of this node's cores and memory, and how the ranks on it divide them.
#pragma once

#include <bitset>
#include <span>
#include <string>

namespace quadriga::detail {

/// Physical cores, each by the number of its first hardware thread.
using Cores = std::bitset<1024>;

/// The cores that this process is bound to.
[[nodiscard]] Cores bound_cores();

/// The cores that it could be bound to: the node's, or those that a scheduler or container gave the job.
[[nodiscard]] Cores allowed_cores();

/// The threads for the rank with the cores `own`, given those of all ranks on the node. Shared cores are divided.
[[nodiscard]] int threads_for(Cores const& own, std::span<Cores const> node);

/// Which of the `devices` that it sees a rank takes, given its number on its node.
[[nodiscard]] constexpr int device_for(int node_rank, int devices) { return node_rank % devices; }

/// How many of the `allowed` cores no rank is bound to.
[[nodiscard]] int idle_cores(Cores const& allowed, std::span<Cores const> node);

/// What this process alone may still map under `ulimit -v` and `ulimit -d`, which some schedulers set.
[[nodiscard]] double free_address_bytes();

/// A number that the ranks of a node have in common.
[[nodiscard]] std::size_t node_identity();

/// Asks Linux for huge pages under a large array that is yet to be written, which saves faults and address look-ups.
void advise_huge_pages(void const* data, std::size_t bytes);

}  // namespace quadriga::detail
