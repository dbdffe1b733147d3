#pragma once

#include <cstdint>
#include <vector>

#include "quadriga/core/sparse/rows.hpp"

namespace quadriga::krylov::detail {

/// A triangular matrix on the host: its entries off the diagonal as CSR, and the reciprocals of its diagonal.
template <class W>
struct Triangle {
  std::vector<Index> offsets{0};
  std::vector<std::int32_t> columns;
  std::vector<W> values;
  std::vector<W> inverse_diagonal;  ///< Empty if the diagonal is all ones.
};

template <class W>
struct LuFactors {
  Triangle<W> lower, upper;
};

/// ILU(level) of this rank's diagonal block, with no pivoting (Saad, Iterative Methods for Sparse Linear Systems,
/// section 10.3). Does not communicate. Throws InputError at a pivot that vanishes, or when the fill outgrows memory.
template <Scalar W>
[[nodiscard]] LuFactors<W> incomplete_lu(Context const& context, sparse::Rows<W> const& rows, Index level);

}  // namespace quadriga::krylov::detail
