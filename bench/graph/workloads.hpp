// Each prints a line for each measurement, and returns whether every result was right.
#pragma once

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {
class Context;
}

namespace quadriga::bench {

/// CSR to COO with about 2^scale entries, in three shapes and both widths.
bool csr_to_coo(Context const& context, int scale);

/// Building a Kronecker graph, and the median search from 16 random roots: with both directions, and pushing only.
bool search(Context const& context, int scale);

/// The median shortest-path search from 16 random roots of a Kronecker graph.
bool shortest_paths(Context const& context, int scale);

/// Reading a Kronecker graph's edge list from a temporary text file, and building it.
bool read_and_build(Context const& context, int scale);

/// One LABOR-0 layer of fanout 10 on a Kronecker graph, with every vertex as a seed.
bool sample(Context const& context, int scale);

}  // namespace quadriga::bench
