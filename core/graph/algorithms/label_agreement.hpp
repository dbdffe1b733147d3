// Ranks agree on the labels of components by hooking and pointer jumping (FastSV: Zhang, Azad and Hu, SIAM PP 2020), so
// even a path that keeps changing rank takes few rounds.
#pragma once

#include "quadriga/core/comm/router.hpp"
#include "quadriga/core/graph/storage/local_graph.hpp"

namespace quadriga::graph::detail {

/// The trees that one rank has found among its vertices and ghosts. All is by place.
struct Trees {
  Vector<Vertex> roots;        ///< The first place of each one's tree.
  Vector<std::int32_t> sizes;  ///< At a root, the rank's own vertices in that tree, and elsewhere 0.
  Vector<Vertex> labels, spare;
};

/// Joins the trees of all ranks into components. Its buffers grow and are kept. All is collective.
class LabelAgreement {
 public:
  /// `ghosts` must outlive it.
  LabelAgreement(Context const& context, Graph const& graph, LocalGraph& ghosts)
      : context_(&context), owners_(graph.vertices), ghosts_(&ghosts), router_(context) {}

  /// Sets each label to the first vertex of its component.
  void agree(Trees const& trees);

  /// One round of that. It lowers each label to its own label's, then to the least in its tree, and tells the vertex
  /// that it named before. Returns whether any label has changed.
  bool lower(Trees const& trees);

  /// Once they agree, replaces the sizes by those of the components, each at the row of its first vertex.
  void add_sizes(Trees const& trees);

 private:
  Context const* context_;
  Partition owners_;
  LocalGraph* ghosts_;
  Router router_;
  Vector<Index> sent_keys_, received_keys_;
  Vector<Vertex> received_labels_;
};

}  // namespace quadriga::graph::detail
