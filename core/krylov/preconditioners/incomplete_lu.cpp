// Kokkos Kernels' spiluk does not serve: in 3.4 its workspace is the rows times the widest level, which is 100 GB for
// 128^3 points, and it replaces a zero pivot with 1e6 and goes on.
#include "quadriga/core/krylov/preconditioners/incomplete_lu.hpp"

#include <algorithm>
#include <limits>
#include <queue>

#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::krylov::detail {
namespace {

/// Eliminates row after row, each spread out over all columns.
template <class W>
class Elimination {
 public:
  Elimination(Index size, Index level)
      : most_level_(std::int32_t(std::min(level, size))), level_(size, absent), value_(size) {}

  /// Puts an entry of the matrix into the next row.
  void put(std::int32_t column, W value) {
    admit(column, 0);
    value_[column] = value;
  }

  /// Returns false if the row's pivot vanishes.
  bool finish_row() {
    admit(row_, 0);
    double const stored = magnitude(value_[row_]);
    find_fill();
    Triangle<W>&lower = factors.lower, &upper = factors.upper;
    for (auto k = std::size_t(lower.offsets.back()); k < lower.columns.size(); ++k) {
      std::int32_t const pivot = lower.columns[k];
      W const factor = value_[pivot] * upper.inverse_diagonal[pivot];
      for (Index j = upper.offsets[pivot]; j < upper.offsets[pivot + 1]; ++j) {
        if (level_[upper.columns[j]] != absent) value_[upper.columns[j]] -= factor * upper.values[j];
      }
      lower.values.push_back(factor);
    }
    W const diagonal = value_[row_];
    if (!(magnitude(diagonal) > 4 * std::numeric_limits<double>::epsilon() * stored)) return false;
    upper.inverse_diagonal.push_back(W(1) / diagonal);
    store_row();
    return true;
  }

  LuFactors<W> factors;

 private:
  static constexpr std::int32_t absent = std::numeric_limits<std::int32_t>::max();

  void admit(std::int32_t column, std::int32_t level) {
    if (level_[column] == absent) {
      value_[column] = 0;
      if (column < row_) to_eliminate_.push(column);
      if (column > row_) factors.upper.columns.push_back(column);
    }
    level_[column] = std::min(level_[column], level);
  }

  /// Lists the row's columns left of the diagonal in ascending order, and admits the fill that they bring.
  void find_fill() {
    Triangle<W> const& upper = factors.upper;
    while (!to_eliminate_.empty()) {
      std::int32_t const pivot = to_eliminate_.top();
      to_eliminate_.pop();
      factors.lower.columns.push_back(pivot);
      for (Index j = upper.offsets[pivot]; level_[pivot] < most_level_ && j < upper.offsets[pivot + 1]; ++j) {
        if (upper_levels_[j] < most_level_ - level_[pivot])
          admit(upper.columns[j], level_[pivot] + upper_levels_[j] + 1);
      }
    }
  }

  void store_row() {
    Triangle<W>&lower = factors.lower, &upper = factors.upper;
    std::sort(upper.columns.begin() + upper.offsets.back(), upper.columns.end());
    for (auto k = std::size_t(upper.offsets.back()); k < upper.columns.size(); ++k) {
      upper.values.push_back(value_[upper.columns[k]]);
      upper_levels_.push_back(std::exchange(level_[upper.columns[k]], absent));
    }
    for (auto k = std::size_t(lower.offsets.back()); k < lower.columns.size(); ++k) level_[lower.columns[k]] = absent;
    lower.offsets.push_back(std::ssize(lower.columns));
    upper.offsets.push_back(std::ssize(upper.columns));
    level_[row_++] = absent;
  }

  std::int32_t most_level_, row_ = 0;
  std::vector<std::int32_t> level_, upper_levels_;
  std::vector<W> value_;
  std::priority_queue<std::int32_t, std::vector<std::int32_t>, std::greater<>> to_eliminate_;
};

}  // namespace

template <Scalar W>
LuFactors<W> incomplete_lu(Context const& context, sparse::Rows<W> const& rows, Index level) {
  Exec const& exec = context.exec();
  // Growing, reordering and copying to the device each hold the factors once more.
  double const most_entries = free_host_bytes() / context.ranks_on_node() / (4 * (sizeof(W) + 8));
  std::vector<Index> const offsets = to_host(exec, rows.offsets), indices = to_host(exec, rows.indices);
  std::vector<W> const values = to_host(exec, rows.values);
  Index const first = rows.shares.first(context.rank()), size = std::ssize(offsets) - 1;
  Elimination<W> elimination(size, level);
  for (Index row = 0; row < size; ++row) {
    for (Index k = offsets[row]; k < offsets[row + 1]; ++k) {
      if (indices[k] >= first && indices[k] < first + size)
        elimination.put(std::int32_t(indices[k] - first), values[k]);
    }
    if (!elimination.finish_row()) {
      throw InputError("ILU meets a zero pivot on the diagonal in row " + std::to_string(first + row + 1) +
                       "; use another preconditioner, or none");
    }
    if (double(elimination.factors.lower.values.size() + elimination.factors.upper.values.size()) > most_entries) {
      throw InputError("ILU(" + std::to_string(level) + ") has filled the host's memory by row " +
                       std::to_string(first + row + 1) + "; use a lower level or more nodes");
    }
  }
  return std::move(elimination.factors);
}

template LuFactors<double> incomplete_lu(Context const&, sparse::Rows<double> const&, Index);
template LuFactors<ComplexDouble> incomplete_lu(Context const&, sparse::Rows<ComplexDouble> const&, Index);

}  // namespace quadriga::krylov::detail
