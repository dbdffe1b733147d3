#include "quadriga/core/sparse/matrix.hpp"

#include <limits>

#include "quadriga/core/runtime/kernel_lambda.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/detail/runs.hpp"
#include "quadriga/core/sparse/scan.hpp"
#include "quadriga/core/sparse/sort.hpp"

namespace quadriga::sparse {
namespace {

using detail::Block;
using detail::count_less;

/// The columns that this rank owns.
struct Owned {
  Index first, end;
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool has(Index column) const { return column >= first && column < end; }
};

/// For each row, how many entries in other ranks' columns the rows before it have.
Vector<Index> count_foreign(Exec const& exec, ConstVector<Index> const& offsets, ConstVector<Index> const& indices,
                            Owned owned) {
  auto before = allocate<Index>("quadriga::sparse::foreign_before"_label, length(offsets));
  Kokkos::parallel_for(
      "quadriga::sparse::count_foreign"_label, range(exec, length(offsets) - 1), QUADRIGA_LAMBDA(Index row) {
        Index count = 0;
        for (Index k = offsets(row); k < offsets(row + 1); ++k) count += owned.has(indices(k)) ? 0 : 1;
        before(row) = count;
      });
  exclusive_scan(exec, before);
  return before;
}

/// Deals the entries out to the two blocks, and returns the global columns of the foreign ones.
template <class T>
Vector<Index> split_entries(Exec const& exec, Rows<T> const& rows, Owned owned, Vector<Index> const& before,
                            Block<T>& own_block, Block<T>& foreign_block) {
  Vector<Index> const offsets = rows.offsets, indices = rows.indices;
  Vector<T> const values = rows.values;
  Index const count = length(offsets) - 1, foreign = read_item(exec, before, count), own = length(indices) - foreign;
  // With no foreign entry, only the columns change.
  bool const moves = foreign > 0;
  own_block.offsets = moves ? allocate<Index>("quadriga::sparse::offsets"_label, count + 1) : offsets;
  own_block.values = moves ? allocate<T>("quadriga::sparse::values"_label, own) : values;
  own_block.columns = allocate<std::int32_t>("quadriga::sparse::columns"_label, own);
  foreign_block.values = allocate<T>("quadriga::sparse::foreign_values"_label, foreign);
  auto foreign_columns = allocate<Index>("quadriga::sparse::foreign_columns"_label, foreign);
  Block<T> const kept = own_block;
  Vector<T> const foreign_values = foreign_block.values;
  Kokkos::parallel_for(
      "quadriga::sparse::split_entries"_label, range(exec, count + 1), QUADRIGA_LAMBDA(Index row) {
        Index next_foreign = before(row), next_own = offsets(row) - next_foreign;
        if (moves) kept.offsets(row) = next_own;
        if (row == count) return;
        for (Index k = offsets(row); k < offsets(row + 1); ++k) {
          if (owned.has(indices(k))) {
            if (moves) kept.values(next_own) = values(k);
            kept.columns(next_own++) = static_cast<std::int32_t>(indices(k) - owned.first);
          } else {
            foreign_values(next_foreign) = values(k);
            foreign_columns(next_foreign++) = indices(k);
          }
        }
      });
  return foreign_columns;
}

/// Lists only the rows that have foreign entries. `before` rises just after each of those.
template <class T>
void list_foreign_rows(Exec const& exec, Vector<Index> const& before, Block<T>& block) {
  Vector<Index> const starts = detail::run_starts(exec, before);
  Index const count = length(starts) - 2;
  auto const rows = block.rows = allocate<Index>("quadriga::sparse::foreign_rows"_label, count);
  auto const offsets = block.offsets = allocate<Index>("quadriga::sparse::foreign_offsets"_label, count + 1);
  Kokkos::parallel_for(
      "quadriga::sparse::list_foreign_rows"_label, range(exec, count + 1), QUADRIGA_LAMBDA(Index k) {
        offsets(k) = before(starts(k));
        if (k < count) rows(k) = starts(k + 1) - 1;
      });
  exec.fence();
}

/// Returns the distinct items of `global`, ascending, and sets `local` to each item's position among them.
Vector<Index> number_columns(Exec const& exec, Vector<Index> const& global, Index columns,
                             Vector<std::int32_t>& local) {
  auto sorted = allocate<Index>("quadriga::sparse::sorted_columns"_label, length(global));
  copy(exec, sorted, global);
  sort_keys(exec, sorted, bits_for(columns));
  Vector<Index> const starts = detail::run_starts(exec, sorted);
  auto distinct = allocate<Index>("quadriga::sparse::halo_columns"_label, length(starts) - 1);
  Kokkos::parallel_for(
      "quadriga::sparse::list_halo"_label, range(exec, length(distinct)),
      QUADRIGA_LAMBDA(Index k) { distinct(k) = sorted(starts(k)); });
  auto const numbers = local = allocate<std::int32_t>("quadriga::sparse::columns"_label, length(global));
  Kokkos::parallel_for(
      "quadriga::sparse::number_columns"_label, range(exec, length(global)),
      QUADRIGA_LAMBDA(Index k) { numbers(k) = static_cast<std::int32_t>(count_less(distinct, global(k))); });
  exec.fence();
  return distinct;
}

/// y = B x, or y += B x if the block lists its rows. Reads 12 bytes for each entry, and x through the cache.
template <class T>
void multiply_block(Exec const& exec, Block<T> const& block, ConstVector<T> const& x, Vector<T> const& y) {
  Index const count = length(block.offsets) - 1;
  if (count == 0) return;
  auto const store = QUADRIGA_LAMBDA(Index run, T sum) {
    if (length(block.rows) > 0) {
      y(block.rows(run)) += sum;
    } else {
      y(run) = sum;
    }
  };
  // On a GPU, long rows are shared by enough lanes that each has about 4 to 8 entries.
  int lanes = 1;
  while (!runs_on_host && lanes < Teams<>::vector_length_max() && length(block.values) > 8 * count * lanes) lanes *= 2;
  if (lanes == 1) {
    Kokkos::parallel_for(
        "quadriga::sparse::multiply_short_rows"_label, range(exec, count), QUADRIGA_LAMBDA(Index run) {
          T sum = 0;
          for (Index k = block.offsets(run); k < block.offsets(run + 1); ++k)
            sum += block.values(k) * x(block.columns(k));
          store(run, sum);
        });
    return;
  }
  int const runs_per_team = 256 / lanes;
  Kokkos::parallel_for(
      "quadriga::sparse::multiply_long_rows"_label, Teams<>(exec, ceil_div(count, runs_per_team), runs_per_team, lanes),
      QUADRIGA_LAMBDA(Team const& team) {
        Index const run = Index{team.league_rank()} * runs_per_team + team.team_rank();
        if (run >= count) return;
        T sum = 0;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, block.offsets(run), block.offsets(run + 1)),
            [&](Index k, T& part) { part += block.values(k) * x(block.columns(k)); }, sum);
        Kokkos::single(Kokkos::PerThread(team), [&] { store(run, sum); });
      });
}

}  // namespace

template <class T>
Matrix<T>::Matrix(Context const& context, Rows<T> const& rows)
    : context_(&context),
      row_shares_(rows.shares),
      column_shares_(rows.columns == rows.shares.total() ? rows.shares
                                                         : Partition::even(rows.columns, context.ranks())) {
  Exec const& exec = context.exec();
  Owned const owned{column_shares_.first(context.rank()), column_shares_.first(context.rank() + 1)};
  double const entry_bytes = context.ranks() == 1 ? 4 : 4 + sizeof(T);
  require_memory(context, {.device = 24.0 * double(length(rows.offsets)) + entry_bytes * double(length(rows.indices))},
                 "laying out the matrix");
  Vector<Index> const before = count_foreign(exec, rows.offsets, rows.indices, owned);
  Vector<Index> const foreign_columns = split_entries(exec, rows, owned, before, own_, foreign_);
  list_foreign_rows(exec, before, foreign_);
  Vector<Index> const wanted = number_columns(exec, foreign_columns, rows.columns, foreign_.columns);
  if (context.comm().any(std::max(owned.end - owned.first, length(wanted)) >
                         std::numeric_limits<std::int32_t>::max())) {
    throw InputError("one rank would use more than 2^31 - 1 columns of the matrix; use more ranks");
  }
  halo_.emplace(context, column_shares_, wanted);
}

template <class T>
void Matrix<T>::multiply(ConstVector<T> const& x, Vector<T> const& y) const {
  halo_->start(x);
  multiply_block(context_->exec(), own_, x, y);
  multiply_block(context_->exec(), foreign_, halo_->finish(), y);
}

template class Matrix<double>;

}  // namespace quadriga::sparse
