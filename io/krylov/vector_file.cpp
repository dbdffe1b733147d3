#include <fmt/format.h>
#include <fmt/ranges.h>

#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/io/files/checkpoint_file.hpp"
#include "quadriga/io/krylov/detail/table.hpp"
#include "quadriga/io/krylov/detail/to_device.hpp"
#include "quadriga/io/krylov/system.hpp"
#include "quadriga/io/matrix/sparse_arrays.hpp"

namespace quadriga::io {
namespace {

/// How many vectors of `size` items an array of this shape holds. Throws InputError if none.
Index count_vectors(Location const& location, std::vector<Index> const& shape, Index size) {
  if (shape.size() == 2 && shape[0] == size && shape[1] > 0) return shape[1];
  if (shape == std::vector{size} || shape == std::vector<Index>{1, size}) return 1;
  throw InputError(fmt::format("{}: holds {} values, but the matrix needs columns of {}", location.str(),
                               shape.empty() ? "1" : fmt::format("{}", fmt::join(shape, " x ")), size));
}

/// MATLAB may keep a vector as a sparse matrix.
Hdf5Object open_vectors(Location const& location, std::string const& name) {
  Hdf5Object object(location);
  if (!object.contains(name) && is_sparse_group(object) && location.names_object()) return object;
  if (object.contains(name) && is_sparse_group(Hdf5Object(location / name))) return Hdf5Object(location / name);
  return object.find_dataset(name);
}

}  // namespace

template <Scalar T>
krylov::DenseRows<T> read_vectors(Context const& context, Location const& location, std::string const& name,
                                  Partition const& shares, Notes* notes) {
  Communicator const& comm = context.comm();
  Index const size = shares.total();
  // Each vector is held as a column and by itself, beside its solution and the record of its solve.
  auto const require_room = [&](Index count) {
    require_memory(context, {3.0 * sizeof(T) * double(count) * double(shares.count(comm.rank())), 1024 * double(count)},
                   fmt::format("{}: reading {} vectors of {} values", location.str(), count, size));
  };
  if (comm.agree([&] { return is_hdf5(location); })) {
    Hdf5Object const object = comm.agree([&] { return open_vectors(location, name); });
    if (object.is_dataset()) {
      Index const count =
          comm.agree([&] { return count_vectors(object.location(), detail::written_shape(object), size); });
      require_room(count);
      return detail::read_dense<T>(context, object, shares, count);
    }
    SparseGroup const group = open_sparse_group(context, object);
    Index const count = count_vectors(location, {group.rows, group.columns}, size);
    require_room(count);
    sparse::Triplets<T> stored = read_triplets<T>(context, group);
    if (group.rows != size) std::swap(stored.rows, stored.columns);
    return krylov::to_dense(context, sparse::assemble(context, shares, count, std::move(stored)));
  }
  TextFile file = comm.agree([&] { return TextFile(location.file); });
  Entries entries = comm.agree([&] { return is_matrix_market(file); })
                        ? read_matrix_market(context, location.file, detail::numbers_for<T>)
                        : detail::read_table(comm, file, size, name, notes);
  Index const count = count_vectors(location, {entries.rows, entries.columns}, size);
  require_room(count);
  if (entries.rows != size) {
    for (sparse::Entry& entry : entries.share) std::swap(entry.row, entry.column);
    entries.columns = count;
  }
  return krylov::to_dense(context, detail::assemble_entries<T>(context, std::move(entries), shares));
}

bool holds_complex_vectors(Context const& context, Location const& location, std::string const& name) {
  auto const in_file = [&] { return is_hdf5(location) ? open_vectors(location, name).location() : location; };
  Location const found = context.comm().agree(in_file);
  return holds_complex_matrix(context, found);
}

template <Scalar T>
void write_vectors(Context const& context, ResultFile& file, std::string const& name,
                   std::vector<Vector<T>> const& vectors) {
  Hdf5Writer writer(context.comm(), file);
  krylov::write_columns(context, writer, name, vectors);
}

template krylov::DenseRows<double> read_vectors(Context const&, Location const&, std::string const&, Partition const&,
                                                Notes*);
template krylov::DenseRows<ComplexDouble> read_vectors(Context const&, Location const&, std::string const&,
                                                       Partition const&, Notes*);
template void write_vectors(Context const&, ResultFile&, std::string const&, std::vector<Vector<double>> const&);
template void write_vectors(Context const&, ResultFile&, std::string const&, std::vector<Vector<ComplexDouble>> const&);

}  // namespace quadriga::io
