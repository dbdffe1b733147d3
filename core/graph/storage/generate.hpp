// Undirected graphs made on the device, each rank making its part. Ids count from 0, and weights are uniform in
// [0, 1). The graph depends on the seed, and not on the back end or the number of ranks. Both are collective.
#pragma once

#include "quadriga/core/graph/storage/build.hpp"

namespace quadriga::graph {

struct GenerateOptions {
  std::uint64_t seed = 0;
  bool weights = false;
};

/// The Graph500 generator: 2^scale vertices with scrambled ids, and 16 entries for each. The scale is from 1 to 30.
[[nodiscard]] EdgeList kronecker(Context const& context, Index scale, GenerateOptions const& options = {});

/// A square of side x side vertices, numbered by rows, each joined to its four neighbours. The side is from 1 to 46340.
[[nodiscard]] EdgeList grid(Context const& context, Index side, GenerateOptions const& options = {});

}  // namespace quadriga::graph
