// Sparse matrices in HDF5, as SciPy's arrays, AnnData's groups and MATLAB's variables hold them.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>

#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/io/matrix/entries.hpp"

namespace quadriga::io {
namespace {

/// Offsets that are read at a time.
constexpr Index offsets_block = Index{1} << 20;

[[noreturn]] void fail(Hdf5Object const& object, std::string const& cause) {
  throw InputError(object.location().str() + ": " + cause);
}

Hdf5Object open_array(Hdf5Object const& group, std::string const& name, std::optional<Index> items = {}) {
  Hdf5Object array = group.dataset(name);
  // MATLAB gives a vector two axes.
  if (std::vector<Index> const shape = array.shape(); std::ranges::count_if(shape, [](Index n) { return n > 1; }) > 1) {
    fail(array, fmt::format("has {} axes, where one is needed", shape.size()));
  }
  if (items && array.size() != *items)
    fail(array, fmt::format("has {} items, where {} are needed", array.size(), *items));
  return array;
}

bool by_columns(Hdf5Object const& group) {
  return std::ranges::any_of(std::array{"encoding-type", "format", "h5sparse_format"}, [&](char const* name) {
    return lower_case(group.text_attribute(name).value_or("")).starts_with("csc");
  });
}

/// This rank's entries are numbers [first, first + share.size()).
struct Run {
  Index first;
  std::span<sparse::Entry> share;
};

void read_indices(Hdf5Object const& array, Run run, Index sparse::Entry::*axis, Index extent) {
  std::vector<Index> const indices = array.read<Index>(run.first, std::ssize(run.share));
  for (Index i = 0; i < std::ssize(indices); ++i) {
    if (indices[i] < 0 || indices[i] >= extent) {
      fail(array, fmt::format("item {} is {}, outside the range 0 to {} that the shape allows", run.first + i,
                              indices[i], extent - 1));
    }
    run.share[i].*axis = indices[i];
  }
}

/// Returns the imaginary parts, if they are wanted and there are any.
std::vector<double> read_values(Hdf5Object const& array, Run run, Numbers numbers) {
  Index const count = std::ssize(run.share);
  std::vector<double> real, imaginary;
  if (numbers == Numbers::any && array.is_complex()) {
    real.reserve(count);
    imaginary.reserve(count);
    for (std::complex<double> const value : array.read<std::complex<double>>(run.first, count)) {
      real.push_back(value.real());
      imaginary.push_back(value.imag());
    }
  } else {
    real = array.read<double>(run.first, count);
  }
  for (Index i = 0; i < count; ++i) {
    sparse::Entry& entry = run.share[i];
    entry.value = real[i];
    double const part = imaginary.empty() || !std::isfinite(real[i]) ? real[i] : imaginary[i];
    if (!std::isfinite(part)) {
      fail(array, fmt::format("item {}, at row {} and column {}, is {}", run.first + i, entry.row, entry.column, part));
    }
  }
  return imaginary;
}

/// Calls `use(line, begin, end)` with the offsets of lines [first, last), until it returns false.
template <class Use>
void for_each_line(Hdf5Object const& offsets, Index first, Index last, Use const& use) {
  for (; first < last; first += offsets_block) {
    std::vector<Index> const block = offsets.read<Index>(first, std::min(offsets_block, last - first) + 1);
    for (Index i = 0; i + 1 < std::ssize(block); ++i) {
      if (!use(first + i, block[i], block[i + 1])) return;
    }
  }
}

/// Each rank checks its own part of the offsets.
void check_offsets(Communicator const& comm, Hdf5Object const& offsets, Index entries) {
  Index const lines = offsets.size() - 1;
  Index const start = offsets.read<Index>(0, 1).front(), end = offsets.read<Index>(lines, 1).front();
  if (start != 0 || end != entries) {
    fail(offsets, fmt::format("runs from {} to {}, but there are {} indices, counted from 0", start, end, entries));
  }
  Partition const shares = Partition::even(lines, comm.size());
  for_each_line(offsets, shares.first(comm.rank()), shares.first(comm.rank() + 1),
                [&](Index line, Index from, Index to) {
                  if (to < from) fail(offsets, fmt::format("falls from {} to {} at item {}", from, to, line + 1));
                  return true;
                });
}

void expand_offsets(Hdf5Object const& offsets, Run run, Index sparse::Entry::*axis) {
  Index const lines = offsets.size() - 1, end = run.first + std::ssize(run.share);
  auto const ends_before_share = [&](Index line) { return offsets.read<Index>(line + 1, 1).front() <= run.first; };
  Index first = 0;
  for (Index last = lines; first < last;) {
    Index const middle = first + (last - first) / 2;
    if (ends_before_share(middle)) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  for_each_line(offsets, first, lines, [&](Index line, Index from, Index to) {
    for (Index i = std::max(from, run.first); i < std::min(to, end); ++i) run.share[i - run.first].*axis = line;
    return to < end;
  });
}

/// What a group's arrays are called, and what they hold.
struct GroupLayout {
  std::string offsets, indices;  ///< COO has no offsets, and `indices` are its rows.
  bool by_columns = false;
  Index rows = 0, columns = 0, entries = 0;
};

/// MATLAB stores CSC. The attribute MATLAB_sparse holds the rows; `ir` and `data` may have room to spare, and are
/// absent if there are no entries.
GroupLayout describe_matlab(Hdf5Object const& group) {
  Hdf5Object const offsets = open_array(group, "jc");
  Index const rows = group.integer_attribute("MATLAB_sparse").value_or(-1), columns = offsets.size() - 1;
  if (rows < 0 || columns < 0) fail(group, "needs its rows in the attribute MATLAB_sparse, and an item in jc");
  Index const stored = group.contains("ir") ? open_array(group, "ir").size() : 0;
  return {"jc", "ir", true, rows, columns, std::clamp<Index>(offsets.read<Index>(columns, 1).front(), 0, stored)};
}

GroupLayout describe_group(Hdf5Object const& group) {
  if (!is_sparse_group(group)) {
    fail(group, fmt::format("a sparse matrix is a group with indptr and indices, or with row and col; this {}",
                            group.is_dataset() ? "is a dataset"
                                               : fmt::format("holds [{}]", fmt::join(group.children(), ", "))));
  }
  if (group.contains("jc")) return describe_matlab(group);
  std::vector<Index> shape = group.integers_attribute("shape").value_or(
      group.integers_attribute("h5sparse_shape").value_or(std::vector<Index>{}));
  if (shape.empty() && group.contains("shape")) shape = open_array(group, "shape", 2).read<Index>(0, 2);
  if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0) fail(group, "needs the attribute shape: rows and columns");
  bool const compressed = group.contains("indptr");
  std::string const indices = compressed ? "indices" : "row";
  return {compressed ? "indptr" : "",       indices, compressed && by_columns(group), shape[0], shape[1],
          open_array(group, indices).size()};
}

void read_compressed(Communicator const& comm, Hdf5Object const& group, GroupLayout const& layout, Run run) {
  using sparse::Entry;
  bool const transposed = layout.by_columns;
  Hdf5Object const offsets = comm.agree([&] {
    Hdf5Object array = open_array(group, layout.offsets);
    Index const lines = transposed ? layout.columns : layout.rows;
    if (array.size() - 1 != lines) {
      fail(array, fmt::format("has {} items, but needs one more than the {} {}", array.size(), lines,
                              transposed ? "columns" : "rows"));
    }
    check_offsets(comm, array, layout.entries);
    return array;
  });
  if (layout.entries == 0) return;
  comm.agree([&] {
    expand_offsets(offsets, run, transposed ? &Entry::column : &Entry::row);
    read_indices(open_array(group, layout.indices), run, transposed ? &Entry::row : &Entry::column,
                 transposed ? layout.rows : layout.columns);
  });
}

}  // namespace

bool is_sparse_group(Hdf5Object const& object) {
  // In NetCDF, `row` may also be a dimension of a dense matrix.
  return object.contains("indptr") || object.contains("jc") ||
         (object.contains("row") && std::ranges::count(object.variables(), "row") > 0);
}

Hdf5Object open_matrix(Location const& location) {
  Hdf5Object object(location);
  if (object.is_dataset() || is_sparse_group(object)) return object;
  if (object.contains("X") && object.contains("obs")) return Hdf5Object(location / "X");
  std::vector<std::string> const names = object.variables();
  if (names.size() == 1) {
    Hdf5Object only(location / names.front());
    if (only.is_dataset() || is_sparse_group(only)) return only;
  }
  throw InputError(
      fmt::format("{}: holds [{}]; name the matrix as in {}:/NAME, which is a 2-D dataset or a group with "
                  "indptr and indices or with row and col",
                  location.str(), fmt::join(names, ", "), location.file.string()));
}

Entries read_sparse_group(Context const& context, Location const& location, Numbers numbers) {
  using sparse::Entry;
  Communicator const& comm = comm_of(context);
  Hdf5Object const group = comm.agree([&] { return Hdf5Object(location); });
  GroupLayout const layout = comm.agree([&] { return describe_group(group); });
  // Whoever takes the entries keeps a few numbers for each row, and a file can declare any rows without storing them.
  double const lines = layout.offsets.empty() ? 0 : double(layout.by_columns ? layout.columns : layout.rows);
  require_memory(context, {.host = ((sizeof(Entry) + 32.0) * double(layout.entries) + 32 * lines) / comm.size()},
                 fmt::format("{}: reading {} entries of a {} x {} matrix", location.str(), layout.entries, layout.rows,
                             layout.columns));

  Entries entries;
  entries.rows = layout.rows;
  entries.columns = layout.columns;
  Partition const shares = Partition::even(layout.entries, comm.size());
  entries.share.assign(shares.count(comm.rank()), {0, 0, 1});
  Run const run{shares.first(comm.rank()), entries.share};
  if (!layout.offsets.empty()) read_compressed(comm, group, layout, run);
  comm.agree([&] {
    if (layout.offsets.empty()) {
      read_indices(open_array(group, "row"), run, &Entry::row, entries.rows);
      read_indices(open_array(group, "col", layout.entries), run, &Entry::column, entries.columns);
    }
    entries.has_values = group.contains("data");
    if (!entries.has_values) return;
    Hdf5Object const data =
        layout.offsets == "jc" ? open_array(group, "data") : open_array(group, "data", layout.entries);
    entries.imaginary = read_values(data, run, numbers);
  });
  return entries;
}

}  // namespace quadriga::io
