// What kernels see of a frontier's queue.
//
// One word counts both the vertices and their arcs. So one atomic addition gives new vertices their slots and their
// places among the frontier's arcs, and balancing by arcs needs no scan.
#pragma once

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/graph/storage/graph.hpp"

namespace quadriga::graph::detail {

struct Counts {
  Index size = 0, arcs = 0;
  Index longest = 0;  ///< The highest degree.
};

/// What the kernels that fill a queue add to. It starts as zeros.
struct Tally {
  device::Counter packed, longest;
  device::Counter messages;  ///< For vertices of other ranks.

  [[nodiscard]] KOKKOS_FUNCTION Counts counts(int arc_bits) const {
    return {static_cast<Index>(packed >> arc_bits), static_cast<Index>(packed & ((device::Counter{1} << arc_bits) - 1)),
            static_cast<Index>(longest)};
  }
};

struct Slots {
  Vertex* vertices;
  Index* starts;  ///< The arcs of all vertices before each.
};

/// What one thread has found, kept until several can be added at once.
template <class T>
struct Finds {
  static constexpr int capacity = runs_on_host ? 256 : 8;

  T elements[capacity];
  int count = 0;

  KOKKOS_FUNCTION void add(T const& element) { elements[count++] = element; }
  [[nodiscard]] KOKKOS_FUNCTION bool lacks_room(int wanted) const { return count + wanted > capacity; }
};

/// Adds each lane's `amount` to `counter` with one atomic addition, and returns where this lane's part starts.
KOKKOS_INLINE_FUNCTION device::Counter reserve(device::Warp const& warp, device::Counter* counter,
                                               device::Counter amount) {
  device::Counter const running = warp.inclusive_sum(amount);
  int const last = warp.width() - 1;
  device::Counter const before = warp.lane() == last ? device::atomic_add(counter, running) : 0;
  return warp.shuffle(last, before) + running - amount;
}

/// Moves the lanes' finds to a list that has room for them.
template <class T>
KOKKOS_INLINE_FUNCTION void append(device::Warp const& warp, Finds<T>& finds, T* list, device::Counter* size) {
  if (!warp.any(finds.count > 0)) return;
  device::Counter const slot = reserve(warp, size, finds.count);
  for (int i = 0; i < finds.count; ++i) list[slot + i] = finds.elements[i];
  finds.count = 0;
}

/// A queue that is being filled.
struct Queue {
  Index const* offsets;
  Vertex first;
  int arc_bits;
  Index rows;
  Slots slots;
  Tally* tally;

  [[nodiscard]] KOKKOS_FUNCTION Index degree(Vertex vertex) const {
    return offsets[vertex - first + Index{1}] - offsets[vertex - first];
  }

  /// Moves the lanes' finds to the queue. It counts past the room that there is, but writes nothing there.
  KOKKOS_FUNCTION void add(device::Warp const& warp, Finds<Vertex>& finds) const {
    if (!warp.any(finds.count > 0)) return;
    device::Counter arcs = 0;
    std::int32_t longest = 0, degrees[Finds<Vertex>::capacity];
    for (int i = 0; i < finds.count; ++i) degrees[i] = static_cast<std::int32_t>(degree(finds.elements[i]));
    for (int i = 0; i < finds.count; ++i) {
      arcs += degrees[i];
      longest = greater(longest, degrees[i]);
    }
    longest = warp.max(longest);
    if (warp.leads() && static_cast<device::Counter>(longest) > device::load_fresh(&tally->longest)) {
      device::atomic_max(&tally->longest, static_cast<device::Counter>(longest));
    }
    Counts place =
        Tally{reserve(warp, &tally->packed, (device::Counter(finds.count) << arc_bits) + arcs), 0, 0}.counts(arc_bits);
    for (int i = 0; i < finds.count && place.size < rows; ++i, ++place.size) {
      slots.vertices[place.size] = finds.elements[i];
      slots.starts[place.size] = place.arcs;
      place.arcs += degrees[i];
    }
    finds.count = 0;
  }
};

/// Adds pick(i) for each i in [0, count), unless it is negative.
template <class Pick>
struct FillQueue {
  Queue queue;
  Index count;
  Pick pick;

  KOKKOS_FUNCTION void operator()(device::Block const& block, device::Unshared& /*shared*/) const {
    device::Warp const warp(block);
    Finds<Vertex> finds;
    IndexRange const own = device::block_range(block, count);
    for (Index first = own.first; first < own.end; first += block.threads) {
      Vertex const vertex = first + block.thread < own.end ? pick(first + block.thread) : -1;
      if (vertex >= 0) finds.add(vertex);
      if (warp.any(finds.lacks_room(1))) queue.add(warp, finds);
    }
    queue.add(warp, finds);
  }
};

/// The bits of word `word` of a bitmap over all vertices that stand for the vertices [first, first + rows).
KOKKOS_INLINE_FUNCTION std::uint32_t own_bits(Index word, Index first, Index rows) {
  auto const below = [&](Index vertex) {
    return static_cast<std::uint32_t>((std::uint64_t{1} << lesser<Index>(greater<Index>(vertex - 32 * word, 0), 32)) -
                                      1);
  };
  return below(first + rows) & ~below(first);
}

}  // namespace quadriga::graph::detail
