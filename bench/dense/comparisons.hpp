// Jobs that both we and Kokkos Kernels can do, timed side by side on one rank, in double precision.
#pragma once

#include <string>
#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga {
class Context;
}

namespace quadriga::bench {

struct Comparison {
  std::string job, routine;  ///< The second is the library's.
  double ours, library;      ///< Seconds for one call.
  double difference;         ///< Between the results, relative to their norm.
};

/// axpby, dot and norm.
[[nodiscard]] std::vector<Comparison> compare_vectors(Context const& context, Index elements);
[[nodiscard]] Comparison compare_gemv(Context const& context, Index side);

/// On the Poisson matrix of a cube.
[[nodiscard]] Comparison compare_spmv(Context const& context, Index side);
[[nodiscard]] Comparison compare_block_inverses(Context const& context, Index side, int block);

/// One team factors one matrix, as for an island of CMA-ES.
[[nodiscard]] Comparison compare_cholesky(Context const& context, int size);

}  // namespace quadriga::bench
