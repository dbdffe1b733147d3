#include "quadriga/io/krylov/detail/to_device.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/io/matrix/device_items.hpp"

namespace quadriga::io::detail {

template <Scalar T>
sparse::Rows<T> assemble_entries(Context const& context, Entries&& entries, Partition const& shares) {
  Exec const& exec = context.exec();
  double const count = (entries.symmetry == Symmetry::general ? 1 : 2) * double(entries.share.size());
  require_memory(context, {.device = 64 * count}, "the entries of the matrix");
  mirror(entries);
  Vector<sparse::Entry> on_device =
      to_device(exec, "quadriga::sparse::entries"_label, std::exchange(entries.share, {}));
  sparse::Triplets<T> triplets = sparse::to_triplets<T>(
      exec, on_device, to_device(exec, "quadriga::sparse::entry_values"_label, std::exchange(entries.imaginary, {})));
  on_device = {};
  return sparse::assemble(context, shares, entries.columns, std::move(triplets));
}

std::vector<Index> written_shape(Hdf5Object const& dataset) {
  if (dataset.has_attribute("MATLAB_empty")) throw InputError(dataset.location().str() + ": is empty");
  std::vector<Index> shape = dataset.shape();
  if (dataset.is_from_matlab()) std::ranges::reverse(shape);
  return shape;
}

template <Scalar T>
krylov::DenseRows<T> read_dense(Context const& context, Hdf5Object const& dataset, Partition const& shares,
                                Index columns) {
  Exec const& exec = context.exec();
  Index const first = shares.first(context.rank()) * columns, own = shares.count(context.rank());
  require_memory(context, {.device = sizeof(T) * double(own) * double(columns)},
                 fmt::format("{}: reading {} x {} values", dataset.location().str(), shares.total(), columns));
  Vector<T> const items = context.comm().agree([&] {
    Vector<T> found = columns > 1 && dataset.is_from_matlab()
                          ? read_to_device<T>(exec, dataset.transposed(), first, own * columns)
                          : read_to_device<T>(exec, dataset, first, own * columns);
    std::optional<Index> const number = find_not_finite(exec, viewed_as<double const>(found));
    if (!number) return found;
    Index const item = first + *number / parts<T>, row = item / columns, column = item % columns;
    throw InputError(fmt::format("{}: item {} is {}", dataset.location().str(),
                                 columns == 1 ? fmt::format("[{}]", row) : fmt::format("[{}, {}]", row, column),
                                 read_element(exec, viewed_as<double const>(found), *number)));
  });
  return {shares, columns, items};
}

template sparse::Rows<double> assemble_entries(Context const&, Entries&&, Partition const&);
template sparse::Rows<ComplexDouble> assemble_entries(Context const&, Entries&&, Partition const&);
template krylov::DenseRows<double> read_dense(Context const&, Hdf5Object const&, Partition const&, Index);
template krylov::DenseRows<ComplexDouble> read_dense(Context const&, Hdf5Object const&, Partition const&, Index);

}  // namespace quadriga::io::detail
