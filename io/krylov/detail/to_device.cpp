#include "quadriga/io/krylov/detail/to_device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::io::detail {
namespace {

/// Items [first, first + count) of a matrix with this many columns.
template <class T>
std::vector<T> read_finite(Hdf5Object const& dataset, Index first, Index count, Index columns) {
  std::vector<T> items;
  if (is_complex<T> && !dataset.is_complex()) {
    std::vector<double> const real = dataset.read<double>(first, count);
    items.assign(real.begin(), real.end());
  } else {
    items = dataset.read<T>(first, count);
  }
  std::span const numbers(reinterpret_cast<double const*>(items.data()), items.size() * parts<T>);
  auto const bad = std::ranges::find_if(numbers, [](double value) { return !std::isfinite(value); });
  if (bad == numbers.end()) return items;
  Index const item = first + (bad - numbers.begin()) / parts<T>, row = item / columns, column = item % columns;
  throw InputError(fmt::format("{}: item {} is {}", dataset.location().str(),
                               columns == 1 ? fmt::format("[{}]", row) : fmt::format("[{}, {}]", row, column), *bad));
}

}  // namespace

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
  Communicator const& comm = context.comm();
  Index const rows = shares.total(), own = shares.count(context.rank());
  double const bytes = sizeof(T) * double(own) * double(columns);
  require_memory(context, {bytes, bytes},
                 fmt::format("{}: reading {} x {} values", dataset.location().str(), rows, columns));
  std::vector<T> const items = comm.agree([&] {
    Index const first = shares.first(context.rank()) * columns;
    if (columns > 1 && dataset.is_from_matlab()) {
      return read_finite<T>(dataset.transposed(), first, own * columns, columns);
    }
    return read_finite<T>(dataset, first, own * columns, columns);
  });
  return {shares, columns, to_device(context.exec(), "quadriga::krylov::dense_rows"_label, items)};
}

template sparse::Rows<double> assemble_entries(Context const&, Entries&&, Partition const&);
template sparse::Rows<ComplexDouble> assemble_entries(Context const&, Entries&&, Partition const&);
template krylov::DenseRows<double> read_dense(Context const&, Hdf5Object const&, Partition const&, Index);
template krylov::DenseRows<ComplexDouble> read_dense(Context const&, Hdf5Object const&, Partition const&, Index);

}  // namespace quadriga::io::detail
