// What the product is compared with: cuSPARSE on CUDA, and plain CSR elsewhere.
#pragma once

#include "quadriga/core/sparse/rows.hpp"

namespace quadriga::bench {

inline constexpr int products_timed = 20;

[[nodiscard]] char const* product_peer_name();

/// Sets y = A x, and returns the median seconds of one product, from runs of `products_timed`.
double peer_product(Context const& context, sparse::Rows<double> const& a, Vector<double> const& x,
                    Vector<double> const& y);

}  // namespace quadriga::bench
