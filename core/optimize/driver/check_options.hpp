#pragma once

#include "quadriga/core/optimize/driver/bounds.hpp"
#include "quadriga/core/optimize/options.hpp"

namespace quadriga::optimize::detail {

/// Throws InputError if the bounds or options make no sense.
void check_options(Bounds const& bounds, OptimizeOptions const& options);

}  // namespace quadriga::optimize::detail
