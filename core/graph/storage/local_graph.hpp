#pragma once

#include "quadriga/core/graph/detail/blocks.hpp"
#include "quadriga/core/graph/storage/graph.hpp"
#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/device/workspace.hpp"

namespace quadriga::graph::detail {

/// Between vertices and their places on one rank, for kernels.
struct Places {
  Vertex const* vertices;  ///< At each place. Null on one rank, where a vertex's place is itself.
  Vertex count;

  [[nodiscard]] KOKKOS_FUNCTION Vertex vertex(Vertex place) const {
    return vertices == nullptr ? place : vertices[place];
  }
  [[nodiscard]] KOKKOS_FUNCTION Vertex place(Vertex vertex) const {
    return vertices == nullptr ? vertex : last_at_most(vertices, count, vertex);
  }
};

/// Gives a place to each of this rank's vertices and to each ghost, which is a neighbour that another rank owns.
/// Places are in the order of the vertices, and an algorithm keeps a value at each. On one rank it copies nothing.
/// All that moves values is collective.
class LocalGraph {
 public:
  LocalGraph(Context const& context, Partition const& owners, Adjacency const& adjacency);

  /// The adjacency in terms of places. Its `first` is the place of this rank's first vertex.
  [[nodiscard]] Adjacency const& local() const { return local_; }
  [[nodiscard]] Index size() const { return local_.rows() + incoming_.total(); }
  [[nodiscard]] Places places() const { return {vertices_.data(), static_cast<Vertex>(size())}; }

  /// The values of this rank's own vertices.
  template <class T>
  [[nodiscard]] Vector<T> own(Vector<T> const& values) const {
    return slice(values, local_.first, local_.rows());
  }

  /// The places whose values other ranks need, and which rank needs which.
  [[nodiscard]] Vector<Vertex> const& shared() const { return shared_; }
  [[nodiscard]] Partition const& readers() const { return outgoing_; }

  /// Gives each ghost the value that its owner has.
  template <class T>
  void update(Vector<T> const& values) {
    if (context_->ranks() == 1) return;
    Vector<T> const out = buffer<T>(sent_, outgoing_.total()), in = buffer<T>(received_, incoming_.total());
    auto const shared = shared_;
    Index const first = local_.first, rows = local_.rows();
    for_each(
        context_->exec(), "quadriga::graph::pack_shared"_label, length(out),
        QUADRIGA_LAMBDA(Index i) { out(i) = values(shared(i)); });
    exchange_.all_to_all(out, outgoing_, in, incoming_);
    for_each(
        context_->exec(), "quadriga::graph::unpack_ghosts"_label, length(in),
        QUADRIGA_LAMBDA(Index i) { values(i < first ? i : i + rows) = in(i); });
  }

  /// Combines each ghost's value into its owner's.
  template <Reduce How, class T>
  void collect(Vector<T> const& values) {
    if (context_->ranks() == 1) return;
    Vector<T> const out = buffer<T>(sent_, incoming_.total()), in = buffer<T>(received_, outgoing_.total());
    auto const shared = shared_;
    Index const first = local_.first, rows = local_.rows();
    for_each(
        context_->exec(), "quadriga::graph::pack_ghosts"_label, length(out),
        QUADRIGA_LAMBDA(Index i) { out(i) = values(i < first ? i : i + rows); });
    exchange_.all_to_all(out, incoming_, in, outgoing_);
    for_each(
        context_->exec(), "quadriga::graph::combine_ghosts"_label, length(in), QUADRIGA_LAMBDA(Index i) {
          if (How == Reduce::sum) Kokkos::atomic_add(&values(shared(i)), in(i));
          if (How == Reduce::min) Kokkos::atomic_fetch_min(&values(shared(i)), in(i));
          if (How == Reduce::max) Kokkos::atomic_fetch_max(&values(shared(i)), in(i));
        });
  }

  /// A value at every place, from those of each rank's own vertices.
  template <class T>
  [[nodiscard]] Vector<T> spread(Vector<T> const& own_values) {
    auto values = allocate<T>("quadriga::graph::spread_values"_label, size());
    copy(context_->exec(), own(values), own_values);
    update(values);
    return values;
  }

  /// The degree of the vertex at every place, in an adjacency of the same vertices.
  [[nodiscard]] Vector<std::int32_t> degrees(Adjacency const& adjacency);

  /// Takes over an adjacency in which this rank's vertices have changed places: the one in row r is now in row
  /// moved_to[r]. places() then holds for the ghosts only.
  void reorder(Adjacency const& reordered, Vector<Vertex> const& moved_to);

 private:
  template <class T>
  static Vector<T> buffer(sparse::Workspace& workspace, Index count) {
    return Vector<T>(workspace.take<T>(count), count);
  }

  Context const* context_;
  Adjacency local_;
  Vector<Vertex> vertices_, shared_;
  Partition outgoing_, incoming_;
  Exchange exchange_;
  sparse::Workspace sent_, received_;
};

}  // namespace quadriga::graph::detail
