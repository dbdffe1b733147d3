#pragma once

#include <mpi.h>

#include <array>
#include <string>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/index.hpp"

namespace quadriga::detail {

/// MPI counts in `int`, so longer data goes in pieces of this many elements or bytes.
inline constexpr Index mpi_piece = Index{1} << 27;

/// Throws SystemError unless `call` succeeded.
inline void check_mpi(int status, char const* call) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  if (MPI_Error_string(status, text.data(), &length) != MPI_SUCCESS) length = 0;
  throw SystemError(std::string(call) + " failed: " + std::string(text.data(), length));
}

/// Calls `use(first, count)` for each piece of [0, total).
template <class Use>
void in_pieces(Index total, Use const& use) {
  for (Index first = 0; first < total; first += mpi_piece) {
    use(first, static_cast<int>(total - first < mpi_piece ? total - first : mpi_piece));
  }
}

}  // namespace quadriga::detail
