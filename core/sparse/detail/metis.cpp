#include "quadriga/core/sparse/metis.hpp"

#include <metis.h>

#include <limits>
#include <string>

#include "quadriga/core/runtime/error.hpp"

namespace quadriga::sparse {

Index metis_limit() { return std::numeric_limits<idx_t>::max(); }

std::vector<Index> metis_parts(MetisGraph const& graph, Index parts, MetisOptions const& options) {
  auto const copy_of = [](auto const& numbers) { return std::vector<idx_t>(numbers.begin(), numbers.end()); };
  auto const or_null = [](std::vector<idx_t>& numbers) { return numbers.empty() ? nullptr : numbers.data(); };
  std::vector<idx_t> offsets = copy_of(graph.offsets), neighbours = copy_of(graph.neighbours);
  std::vector<idx_t> arc_weights = copy_of(graph.arc_weights), vertex_weights = copy_of(graph.vertex_weights);
  std::vector<idx_t> part(offsets.size() - 1);
  idx_t settings[METIS_NOPTIONS], vertices = static_cast<idx_t>(part.size()), constraints = 1, cut = 0;
  auto count = static_cast<idx_t>(parts);
  METIS_SetDefaultOptions(settings);
  settings[METIS_OPTION_SEED] = static_cast<idx_t>(options.seed % 2147483646 + 1);  // srand takes 0 for 1.
  settings[METIS_OPTION_UFACTOR] = options.imbalance;
  settings[METIS_OPTION_NCUTS] = options.tries;
  int const status =
      METIS_PartGraphKway(&vertices, &constraints, offsets.data(), neighbours.data(), or_null(vertex_weights), nullptr,
                          or_null(arc_weights), &count, nullptr, nullptr, settings, &cut, part.data());
  if (status == METIS_ERROR_MEMORY) throw SystemError("METIS ran out of memory");
  if (status != METIS_OK) throw SystemError("METIS failed with status " + std::to_string(status));
  return {part.begin(), part.end()};
}

}  // namespace quadriga::sparse
