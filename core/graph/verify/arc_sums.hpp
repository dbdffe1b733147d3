#pragma once

#include <algorithm>
#include <string>

#include "quadriga/core/comm/router.hpp"
#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/device/search.hpp"
#include "quadriga/core/graph/storage/graph.hpp"

namespace quadriga::graph::detail {

/// The sum over all arcs of term(source, value at the source, value at the target), where each rank holds the `values`
/// of its own vertices. The targets' values are fetched for a bounded number of arcs at a time. Collective.
template <class Term>
Index sum_over_arcs(Context const& context, std::string const& label, Graph const& graph, Vector<Index> const& values,
                    Router& router, Term const& term) {
  constexpr Index chunk = Index{1} << 22, run_length = runs_on_host ? 4096 : 8;
  Adjacency const out = graph.out;
  bool const alone = context.ranks() == 1;
  Index const most = context.comm().all_reduce(out.arcs(), Reduce::max), step = alone ? most : chunk;
  Index total = 0;
  for (Index done = 0; done < most; done += step) {
    Index const first = std::min(done, out.arcs()), end = std::min(done + step, out.arcs());
    auto const fetched =
        alone ? values : router.fetch(values, graph.vertices, slice(out.neighbors, first, end - first));
    total += device::sum_over(
        context.exec(), label, ceil_div(end - first, run_length), QUADRIGA_LAMBDA(Index run) {
          Index const start = first + run * run_length;
          Index sum = 0, row = device::last_at_most(out.offsets.data(), out.rows(), start);
          for (Index arc = start; arc < lesser(start + run_length, end); ++arc) {
            if (out.offsets(row + 1) <= arc) ++row;
            if (out.offsets(row + 1) <= arc) row += device::last_at_most(&out.offsets(row), out.rows() - row, arc);
            sum += term(out.first + row, values(row), fetched(alone ? out.neighbors(arc) : arc - first));
          }
          return sum;
        });
  }
  return context.comm().all_reduce(total, Reduce::sum);
}

}  // namespace quadriga::graph::detail
