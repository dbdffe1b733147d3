// The work of quadriga-solve that no command times alone. Each prints its figures, and returns whether it was right.
#pragma once

#include <string>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {
class Context;
}

namespace quadriga::bench {

/// One product with a matrix, on one rank, beside the peer's.
bool poisson_product(Context const& context, Index side);
bool file_product(Context const& context, std::string const& name);

/// The Poisson matrix with its rows and columns shuffled within blocks of 64, so that it lies on too many diagonals.
bool shuffled_product(Context const& context, Index side);

/// Reading a Matrix Market file of this many million entries, from the page cache.
bool parse(Context const& context, Index millions);

}  // namespace quadriga::bench
