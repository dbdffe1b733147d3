#include "quadriga/io/sphere/detail/fits_cells.hpp"

#include <endian.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/host_threads.hpp"
#include "quadriga/core/runtime/partition.hpp"

namespace quadriga::io::detail {
namespace {

/// What passes through a thread's buffer at a time, which its cache holds.
constexpr Index buffer_bytes = Index{1} << 19;

/// Reading this much that is not wanted takes about as long as one more call.
constexpr Index skipped_bytes = Index{1} << 14;

constexpr Index flushed_bytes = Index{1} << 24;

constexpr int end_of_file = -1;

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

std::uint32_t big_endian(std::uint32_t bits) { return htobe32(bits); }
std::uint64_t big_endian(std::uint64_t bits) { return htobe64(bits); }

/// `rows` cells of `count` numbers, which are `stride` bytes apart.
struct CellBlock {
  char* bytes;
  Index rows, count, stride;

  template <class Real>
  void decode(double* to) const {
    for (Index row = 0; row < rows; ++row) {
      for (char const *from = bytes + row * stride, *end = from + count * sizeof(Real); from < end;
           from += sizeof(Real)) {
        BitsOf<Real> bits = 0;
        std::memcpy(&bits, from, sizeof(Real));
        *to++ = std::bit_cast<Real>(big_endian(bits));
      }
    }
  }

  template <class Real>
  void encode(double const* from) const {
    CellBlock const own = *this;  // The bytes that are written could alias the members.
    for (Index row = 0; row < own.rows; ++row) {
      for (char *to = own.bytes + row * own.stride, *end = to + own.count * sizeof(Real); to < end;
           to += sizeof(Real)) {
        BitsOf<Real> const bits = big_endian(std::bit_cast<BitsOf<Real>>(static_cast<Real>(*from++)));
        std::memcpy(to, &bits, sizeof(Real));
      }
    }
  }
};

/// Calls pread or pwrite until all is done. Returns 0, the error's number, or end_of_file.
template <class Call>
int transfer_all(Call const& call, int file, char* bytes, Index count, Index offset) {
  for (Index done = 0; done < count;) {
    ssize_t const moved = call(file, bytes + done, count - done, offset + done);
    if (moved == 0) return end_of_file;
    if (moved < 0 && errno != EINTR) return errno;
    done += std::max<ssize_t>(moved, 0);
  }
  return 0;
}

/// What one call moves: whole rows with all columns, or else a part of one column's cell.
struct Transfer {
  ItemRun items;
  Index first_column, end_column, offset, bytes;
  bool whole_rows;
};

/// Rows go whole if the columns leave out no more than `most_skipped` bytes of each.
template <class Use>
void for_each_transfer(FitsCells const& cells, ItemRun run, Index most_skipped, Use const& use) {
  Index wanted = 0;
  for (FitsCells::Column const& column : cells.columns) wanted += cells.repeat * column.item_bytes;
  Index const most_rows = cells.row_bytes - wanted <= most_skipped ? buffer_bytes / cells.row_bytes : 0;
  while (run.count > 0) {
    Index const along = run.first % cells.repeat, offset = cells.start + run.first / cells.repeat * cells.row_bytes;
    Index const rows = along == 0 ? std::min(most_rows, run.count / cells.repeat) : 0;
    Index const count = rows > 0 ? rows * cells.repeat : std::min({run.count, cells.repeat - along, buffer_bytes / 8});
    ItemRun const items{run.first, count, run.place};
    if (rows > 0) use(Transfer{items, 0, std::ssize(cells.columns), offset, rows * cells.row_bytes, true});
    for (Index c = 0; c < std::ssize(cells.columns) && rows == 0; ++c) {
      auto const [within_row, item_bytes] = cells.columns[c];
      use(Transfer{items, c, c + 1, offset + within_row + along * item_bytes, count * item_bytes, false});
    }
    run = {run.first + count, run.count - count, run.place + count};
  }
}

CellBlock block_of(FitsCells const& cells, Transfer const& transfer, Index column, char* buffer) {
  if (!transfer.whole_rows) return {buffer, 1, transfer.items.count, 0};
  return {buffer + cells.columns[column].offset, transfer.items.count / cells.repeat, cells.repeat, cells.row_bytes};
}

/// Deals the runs' items evenly to threads, which call move(transfer, buffer). Returns the first failure of those.
template <class Move>
int transfer_runs(FitsCells const& cells, std::span<ItemRun const> runs, Index most_skipped, Move const& move) {
  Index total = 0;
  for (ItemRun const& run : runs) total += run.count;
  auto const threads = static_cast<int>(std::clamp<Index>(8 * total / buffer_bytes, 1, host_threads()));
  std::vector<char> buffers(threads * buffer_bytes);
  std::vector<int> failures(threads);
  on_host_threads(threads, [&](int thread) {
    Index const first = even_split(total, threads, thread), end = even_split(total, threads, thread + 1);
    Index before = 0;
    for (ItemRun const& run : runs) {
      Index const from = std::max<Index>(first - before, 0), to = std::min(end - before, run.count);
      for_each_transfer(cells, {run.first + from, to - from, run.place + from}, most_skipped,
                        [&](Transfer const& next) {
                          if (failures[thread] == 0) failures[thread] = move(next, &buffers[thread * buffer_bytes]);
                        });
      before += run.count;
    }
  });
  auto const failure = std::ranges::find_if(failures, [](int number) { return number != 0; });
  return failure == failures.end() ? 0 : *failure;
}

}  // namespace

void FitsCells::read(Descriptor const& file, std::string const& name, std::span<ItemRun const> runs,
                     std::span<double> values, std::function<void(Index, std::span<double>)> const& inspect) const {
  Index const part = std::ssize(values) / std::ssize(columns);
  int const failure = transfer_runs(*this, runs, skipped_bytes, [&](Transfer const& transfer, char* buffer) {
    if (int const failed = transfer_all(pread, file.get(), buffer, transfer.bytes, transfer.offset)) return failed;
    for (Index c = transfer.first_column; c < transfer.end_column; ++c) {
      std::span<double> const items = values.subspan(c * part + transfer.items.place, transfer.items.count);
      CellBlock const block = block_of(*this, transfer, c, buffer);
      columns[c].item_bytes == 4 ? block.decode<float>(items.data()) : block.decode<double>(items.data());
      inspect(c, items);
    }
    return 0;
  });
  if (failure == end_of_file) throw InputError(name + ": its table is cut short or damaged");
  if (failure != 0) throw SystemError(name + ": cannot be read: " + std::strerror(failure));
}

void FitsCells::write(Descriptor const& file, std::string const& name, std::span<ItemRun const> runs,
                      std::span<double const> values) const {
  Index const part = std::ssize(values) / std::ssize(columns);
  int const failure = transfer_runs(*this, runs, 0, [&](Transfer const& transfer, char* buffer) {
    for (Index c = transfer.first_column; c < transfer.end_column; ++c) {
      double const* const items = &values[c * part + transfer.items.place];
      CellBlock const block = block_of(*this, transfer, c, buffer);
      columns[c].item_bytes == 4 ? block.encode<float>(items) : block.encode<double>(items);
    }
    int const failed = transfer_all(pwrite, file.get(), buffer, transfer.bytes, transfer.offset);
    // The disk can start on what is done, in place of waiting for the sync at the end. That reports any failure.
    if (Index const border = (transfer.offset + transfer.bytes) / flushed_bytes * flushed_bytes;
        border > transfer.offset) {
      sync_file_range(file.get(), border - flushed_bytes, flushed_bytes, SYNC_FILE_RANGE_WRITE);
    }
    return failed;
  });
  if (failure != 0) throw SystemError(cannot_write(name, std::strerror(failure == end_of_file ? EIO : failure)));
}

}  // namespace quadriga::io::detail
