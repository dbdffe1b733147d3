#include "quadriga/io/krylov/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/io/matrix/entries.hpp"

namespace quadriga::io {
namespace {

using krylov::DenseRows;
using sparse::Entry;

sparse::Rows<double> assemble(Context const& context, Entries entries) {
  mirror(entries);
  auto on_device = to_device(context.exec(), "quadriga::sparse::entries"_label, entries.share);
  entries.share = std::vector<Entry>();
  return sparse::assemble(context, entries.rows, entries.columns, std::move(on_device));
}

/// A file with symmetry may store an entry on either side of the diagonal. Stored on both, it could be meant once or
/// twice. That is so if folding the entries into one triangle leaves fewer places.
void require_pairs_once(Context const& context, Location const& location, Entries const& entries) {
  Communicator const& comm = context.comm();
  auto const has = [&](auto const& side) {
    return comm.any(std::any_of(entries.share.begin(), entries.share.end(), side));
  };
  if (entries.symmetry == Symmetry::general || !has([](Entry const& entry) { return entry.row < entry.column; }) ||
      !has([](Entry const& entry) { return entry.row > entry.column; })) {
    return;
  }
  Entries stored = entries;
  stored.symmetry = Symmetry::general;
  auto const places = [&] { return comm.all_reduce(length(assemble(context, stored).indices), Reduce::sum); };
  Index const unfolded = places();
  for (Entry& entry : stored.share) {
    if (entry.row < entry.column) std::swap(entry.row, entry.column);
  }
  if (Index const twice = unfolded - places(); twice > 0) {
    throw InputError(
        fmt::format("{}: the banner declares symmetry, but {} of the entries are stored on both sides of the "
                    "diagonal; store each once, or declare the matrix general",
                    location.str(), twice));
  }
}

/// Reads this rank's rows of a dataset, taken as a matrix of this shape.
DenseRows<double> read_dense(Context const& context, Hdf5Object const& dataset, Index rows, Index columns) {
  Partition const shares = Partition::even(rows, context.ranks());
  Index const first = shares.first(context.rank()), own = shares.count(context.rank());
  double const bytes = 8.0 * double(own) * double(columns);
  std::string const name = dataset.location().str();
  require_memory(context, {bytes, bytes}, fmt::format("{}: reading {} x {} values", name, rows, columns));
  std::vector<double> const values = context.comm().agree([&] {
    std::vector<double> share = dataset.read<double>(first * columns, own * columns);
    auto const bad = std::find_if(share.begin(), share.end(), [](double value) { return !std::isfinite(value); });
    if (bad == share.end()) return share;
    Index const at = first * columns + (bad - share.begin());
    throw InputError(fmt::format(
        "{}: item {} is {}", name,
        columns == 1 ? fmt::format("[{}]", at) : fmt::format("[{}, {}]", at / columns, at % columns), *bad));
  });
  return {shares, columns, to_device(context.exec(), "quadriga::krylov::dense_rows"_label, values)};
}

/// A file or group that holds just one thing stands for that thing.
Hdf5Object open_matrix(Location const& location) {
  Hdf5Object object(location);
  std::vector<std::string> const names = object.children();
  if (names.size() == 1 && names.front() != "indptr" && names.front() != "row")
    return Hdf5Object(location / names.front());
  if (!object.is_dataset() && !object.contains("indptr") && !object.contains("row")) {
    throw InputError(
        fmt::format("{}: holds [{}]; name the matrix as in {}:/NAME, which is a 2-D dataset or a group with "
                    "indptr and indices or with row and col",
                    location.str(), fmt::join(names, ", "), location.file.string()));
  }
  return object;
}

/// A list of `size` values as the entries of one column.
Entries read_column(Communicator const& comm, TextFile& file, Index size) {
  std::string header;  // Its last line, which may be a spoilt first value.
  comm.agree([&] {
    auto const is_header = [](std::string const& line) {
      Fields fields(line);
      try {
        return fields.empty() || !parse_real(fields.text("a value"));
      } catch (LineError const&) {
        return true;
      }
    };
    for (; file.peek() && is_header(*file.peek()); file.skip()) header = *file.peek();
  });
  Entries entries;
  entries.share = file.parse_body<Entry>(comm, [](Fields& fields, std::vector<Entry>& found) {
    found.push_back({0, 0, fields.real("a value")});
    fields.finish("one value, with a decimal point");
  });
  Partition const shares = comm.partition(std::ssize(entries.share));
  if (shares.total() != size) {
    file.fail(file.line_number(), fmt::format("{} values start here{}, but the matrix has {} rows", shares.total(),
                                              header.empty() ? "" : ", after the header " + quote(header), size));
  }
  Index row = shares.first(comm.rank());
  for (Entry& entry : entries.share) entry.row = row++;
  entries.rows = shares.total();
  entries.columns = 1;
  return entries;
}

void require_vector(Location const& location, std::vector<Index> const& shape, Index size) {
  if (shape == std::vector{size} || shape == std::vector<Index>{size, 1} || shape == std::vector<Index>{1, size})
    return;
  throw InputError(fmt::format("{}: holds {} values, but the matrix needs one column of {}", location.str(),
                               shape.empty() ? "1" : fmt::format("{}", fmt::join(shape, " x ")), size));
}

}  // namespace

MatrixRows read_matrix(Context const& context, Location const& location) {
  Communicator const& comm = context.comm();
  if (!comm.agree([&] { return is_hdf5(location); })) {
    Entries entries = read_matrix_market(context, location.file);
    require_pairs_once(context, location, entries);
    if (entries.dense) return krylov::to_dense(context, assemble(context, std::move(entries)));
    return assemble(context, std::move(entries));
  }
  Hdf5Object const object = comm.agree([&] { return open_matrix(location); });
  if (!object.is_dataset()) return assemble(context, read_sparse_group(context, object.location()));
  std::vector<Index> const shape = comm.agree([&] { return object.shape(); });
  if (shape.size() != 2) {
    throw InputError(fmt::format("{}: has {} axes, and a dense matrix has 2", object.location().str(), shape.size()));
  }
  return read_dense(context, object, shape[0], shape[1]);
}

Vector<double> read_vector(Context const& context, Location const& location, std::string const& name, Index size) {
  Communicator const& comm = context.comm();
  if (comm.agree([&] { return is_hdf5(location); })) {
    Hdf5Object const dataset = comm.agree([&] { return Hdf5Object(location).find_dataset(name); });
    comm.agree([&] { require_vector(dataset.location(), dataset.shape(), size); });
    return read_dense(context, dataset, size, 1).values;
  }
  TextFile file = comm.agree([&] { return TextFile(location.file); });
  Entries entries = comm.agree([&] { return is_matrix_market(file); }) ? read_matrix_market(context, location.file)
                                                                       : read_column(comm, file, size);
  require_vector(location, {entries.rows, entries.columns}, size);
  if (entries.columns > 1) {
    for (Entry& entry : entries.share) std::swap(entry.row, entry.column);
    std::swap(entries.rows, entries.columns);
  }
  return krylov::to_dense(context, assemble(context, std::move(entries))).values;
}

}  // namespace quadriga::io
