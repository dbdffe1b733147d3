#pragma once

#include <cstdint>
#include <optional>

namespace quadriga::io {

enum class GraphFormat { edges, matrix_market, metis, dimacs, ldbc, hdf5 };

struct GraphReadOptions {
  std::optional<GraphFormat> format;  ///< Unset: go by the file's content and name.
  std::optional<bool> directed;       ///< Unset: as the file says, and directed if it does not say.
  bool weights = true;                ///< If not, weights are checked and then dropped.
  std::uint64_t seed = 0;             ///< For a generated graph.
};

}  // namespace quadriga::io
