#pragma once

#include "quadriga/core/runtime/vector.hpp"

namespace quadriga::krylov::detail {

/// y = A x, where `a` holds y.size() rows of x.size() items. Reads `a` once, and x from the cache. Asynchronous.
void dense_product(Exec const& exec, ConstVector<double> const& a, ConstVector<double> const& x,
                   Vector<double> const& y);

}  // namespace quadriga::krylov::detail
