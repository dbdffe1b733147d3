// A walk through CSR takes one step for each entry and one for the end of each row. Equal parts of that walk are
// equal work, whatever the rows are like (Merrill and Garland, SC 2016).
#pragma once

#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga::sparse::detail {

/// How many of the `rows` rows have ended after `steps` steps. The other steps were entries.
template <class Offset>
KOKKOS_INLINE_FUNCTION Index rows_ended(Offset const* offsets, Index rows, Index steps) {
  Index low = 0, high = rows < steps ? rows : steps;
  while (low < high) {
    Index const row = low + (high - low) / 2;
    if (offsets[row + 1] + row < steps) {
      low = row + 1;
    } else {
      high = row;
    }
  }
  return low;
}

}  // namespace quadriga::sparse::detail
