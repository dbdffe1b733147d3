// The batches of one epoch, sampled some at a time. The step "next" gives a group of them, whole on every rank:
//
//   sizes     On the host, a row for each batch: its seeds, its pairs, and then each layer's nodes and arcs
//   nodes     Each batch's ids: its seeds, and then the nodes that each layer adds
//   arcs      For each batch and layer, the two rows of its edge_index and then its edge_id
//   weights   For each batch and layer. It is missing if all are 1
//   pairs     For each batch of edges, the two rows of its edge_label_index
//   labels    Their edge_label
#pragma once

#include "python/binding/call.hpp"
#include "quadriga/core/graph/sampling/sample.hpp"

namespace quadriga::python {

[[nodiscard]] std::shared_ptr<Task> make_epoch(std::shared_ptr<Ranks> const& ranks, graph::Graph const& graph,
                                               graph::InArcs const& in, graph::Batches const& batches,
                                               graph::SampleOptions const& options);

}  // namespace quadriga::python
