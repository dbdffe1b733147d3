// What kernels see of a frontier.
//
// The unit of work is a piece: at most piece_length arcs of one vertex. A vertex in the queue stands for its first
// piece, and the further pieces of a hub are listed apart. So no block is left alone with a vertex of huge degree.
#pragma once

#include "quadriga/core/graph/detail/kernels.hpp"
#include "quadriga/core/graph/graph.hpp"

namespace quadriga::graph::detail {

inline constexpr Index piece_length = 1024;

struct Piece {
  Vertex vertex;
  std::int32_t number;  ///< Among the vertex's pieces.
};

/// The arcs [first, first + count) of this rank, which leave `source`.
struct ArcRun {
  Vertex source;
  int count;
  Index first;
};

/// These count past the room that there is, so that an overflow is seen and writes nothing.
struct QueueCounts {
  Counter vertices = 0, further_pieces = 0, arcs = 0;
  Counter messages = 0;  ///< For vertices of other ranks.

  [[nodiscard]] Index size() const { return static_cast<Index>(vertices); }
  [[nodiscard]] Index pieces() const { return static_cast<Index>(vertices + further_pieces); }
};

KOKKOS_INLINE_FUNCTION Index reserve(Counter& counter, Index count) {
  return static_cast<Index>(Kokkos::atomic_fetch_add(&counter, static_cast<Counter>(count)));
}

struct Queue {
  Adjacency out;
  Vector<Vertex> vertices;
  Vector<Piece> further_pieces;
  Vector<QueueCounts> counts;  ///< One item.

  /// Piece `index` of a queue that holds `size` vertices.
  [[nodiscard]] KOKKOS_FUNCTION ArcRun piece(Index index, Index size) const {
    Piece const found = index < size ? Piece{vertices(index), 0} : further_pieces(index - size);
    Index const skipped = found.number * piece_length;
    return {found.vertex, static_cast<int>(lesser(out.degree(found.vertex) - skipped, Index{piece_length})),
            out.first_arc(found.vertex) + skipped};
  }

  /// Puts `vertex` in a slot that the caller has reserved.
  /// Returns the arcs of its first piece, which the caller adds to the counts, so that it can do so for many at once.
  [[nodiscard]] KOKKOS_FUNCTION int put(Index slot, Vertex vertex) const {
    if (slot < length(vertices)) vertices(slot) = vertex;
    Index const degree = out.degree(vertex);
    if (degree <= piece_length) return static_cast<int>(degree);
    reserve(counts(0).arcs, degree - piece_length);
    Index const further = (degree - 1) / piece_length, first = reserve(counts(0).further_pieces, further);
    for (Index i = 0; i < further && first + i < length(further_pieces); ++i) {
      further_pieces(first + i) = {vertex, static_cast<std::int32_t>(i + 1)};
    }
    return piece_length;
  }

  KOKKOS_FUNCTION void add(Vertex const* found, int count) const {
    if (count == 0) return;
    Index const slot = reserve(counts(0).vertices, count);
    Index arcs = 0;
    for (int i = 0; i < count; ++i) arcs += put(slot + i, found[i]);
    reserve(counts(0).arcs, arcs);
  }
};

}  // namespace quadriga::graph::detail
