// Residuals by plain loops on the host, in extended precision. They share no code with the operators.
// A complex number is here its two parts, one after the other.
#pragma once

#include <vector>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::krylov::detail {

/// One rank's rows. A dense matrix has no offsets or indices.
struct HostRows {
  Partition shares, column_shares;
  bool complex;
  std::vector<Index> offsets, indices;
  std::vector<double> values;
};

struct HostSystem {
  double shift, damp;
  std::vector<double> b, x;
};

/// Norms over all ranks. A is the matrix less shift I, with damp I below it, and r = b - Ax.
struct ReferenceNorms {
  double b, x, residual;
  double terms;    ///< Of |A| |x|, item by item, to which the rounding error of Ax is proportional.
  double stretch;  ///< |A^H r| / |r|, if it was asked for.
};

/// Collective.
[[nodiscard]] ReferenceNorms reference_norms(Communicator const& comm, HostRows const& a, HostSystem const& system,
                                             bool with_stretch);

}  // namespace quadriga::krylov::detail
