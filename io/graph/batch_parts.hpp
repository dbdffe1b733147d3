#pragma once

#include <numeric>

#include "quadriga/io/hdf5/result_file.hpp"

namespace quadriga::io {

/// Where this rank's part of each batch lies among those of all ranks.
struct BatchParts {
  std::vector<Index> offsets, before, totals;

  BatchParts(Communicator const& comm, std::span<Index const> own) : offsets(own.begin(), own.end()) {
    Index const count = std::ssize(own) - 1, ranks = comm.size();
    for (Index& offset : offsets) offset -= own[0];
    std::vector<Index> sizes(count * ranks);
    for (Index batch = 0; batch < count; ++batch) sizes[batch * ranks + comm.rank()] = own[batch + 1] - own[batch];
    comm.all_reduce(std::span<Index>(sizes), Reduce::sum);
    for (auto first = sizes.begin(); first != sizes.end(); first += ranks) {
      before.push_back(std::reduce(first, first + comm.rank()));
      totals.push_back(std::reduce(first, first + ranks));
    }
  }

  template <class T>
  [[nodiscard]] Piece<T> piece(Index batch, std::vector<T> const& values, Index start = 0) const {
    return {start + before[batch], std::span(values).subspan(offsets[batch], offsets[batch + 1] - offsets[batch])};
  }
};

}  // namespace quadriga::io
