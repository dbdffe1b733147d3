#include "quadriga/core/graph/storage/roots.hpp"

#include <numeric>
#include <set>

#include "quadriga/core/graph/storage/random_steps.hpp"
#include "quadriga/core/runtime/random.hpp"

namespace quadriga::graph {

std::vector<Vertex> random_roots(Context const& context, Graph const& graph, Index count, Among among,
                                 std::uint64_t seed) {
  auto const offsets = to_host(context.exec(), graph.out.offsets);
  std::vector<Vertex> own;
  for (Index row = 0; row < graph.out.rows(); ++row) {
    if (among == Among::all_vertices || offsets[row] < offsets[row + 1])
      own.push_back(static_cast<Vertex>(graph.out.first + row));
  }
  Partition const candidates = context.comm().partition(std::ssize(own));
  std::vector<Vertex> roots(std::min(count, candidates.total()));
  std::iota(roots.begin(), roots.end(), 0);
  if (count < candidates.total()) {  // Floyd's algorithm.
    std::set<Vertex> chosen;
    for (Index size = candidates.total() - count + 1; size <= candidates.total(); ++size) {
      auto const drawn = static_cast<Vertex>(random_bits(seed, size, detail::root_step).half(0) % size);
      if (!chosen.insert(drawn).second) chosen.insert(static_cast<Vertex>(size - 1));
    }
    roots.assign(chosen.begin(), chosen.end());
  }
  for (Vertex& root : roots)
    root = candidates.owner(root) == context.rank() ? own[root - candidates.first(context.rank())] : 0;
  context.comm().all_reduce(std::span<Vertex>(roots), Reduce::sum);
  return roots;
}

}  // namespace quadriga::graph
