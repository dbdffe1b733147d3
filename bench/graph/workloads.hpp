// Each prints a line for each measurement, and returns whether every result was right.
#pragma once

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {
class Context;
}

namespace quadriga::bench {

/// CSR to COO with about 2^scale entries, in three shapes and both widths.
bool csr_to_coo(Context const& context, int scale);

/// Building a Kronecker graph, and the median search from 16 random roots.
bool search(Context const& context, int scale);

/// One LABOR-0 layer of fanout 10 on a Kronecker graph, with every vertex as a seed.
bool sample(Context const& context, int scale);

}  // namespace quadriga::bench
