// Residuals by plain loops on the host, in extended precision. They share no code with the operators.
#pragma once

#include <vector>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::krylov::detail {

/// One rank's rows. A dense matrix has no offsets or indices.
struct HostRows {
  Partition shares;
  std::vector<Index> offsets, indices;
  std::vector<double> values;
};

/// Norms over all ranks, with r = b - Ax.
struct ReferenceNorms {
  double b, x, residual;
  double terms;    ///< Of |A| |x|, item by item, to which the rounding error of Ax is proportional.
  double stretch;  ///< |Ar| / |r|
};

/// For the matrix a - shift I. Collective.
[[nodiscard]] ReferenceNorms reference_norms(Communicator const& comm, HostRows const& a, double shift,
                                             std::vector<double> const& b, std::vector<double> const& x);

}  // namespace quadriga::krylov::detail
