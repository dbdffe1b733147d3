#include "quadriga/core/sparse/reorder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/device/sort.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/detail/kokkos_kernels.hpp"
#include "quadriga/core/sparse/detail/row_graph.hpp"

namespace quadriga::sparse {
namespace {

using detail::Links;
using detail::Parts;
using detail::RowGraph;

template <class T>
Vector<T> counting(Exec const& exec, Index first, Index count) {
  return device::tabulate<T>(
      exec, "quadriga::sparse::counting"_label, count, KOKKOS_LAMBDA(Index i) { return first + i; });
}

template <class T, class Place>
Vector<T> elements_at(Exec const& exec, Vector<T> const& elements, Vector<Place> const& places) {
  auto taken = device::tabulate<T>(
      exec, "quadriga::sparse::elements_at"_label, length(places),
      KOKKOS_LAMBDA(Index i) { return elements(static_cast<Index>(places(i))); });
  exec.fence();
  return taken;
}

/// Lists element(k) for the entries k of the rows in `order`, where each row begins at its element of `starts`.
template <class T, class Element>
Vector<T> pack_rows(Exec const& exec, Vector<Index> const& offsets, Vector<Index> const& order,
                    Vector<Index> const& starts, Element const& element) {
  auto packed = allocate<T>("quadriga::sparse::pack_rows"_label, read_element(exec, starts, length(order)));
  device::for_rows(
      exec, "quadriga::sparse::pack_rows"_label, starts, QUADRIGA_LAMBDA(Index row, device::Warp const& warp) {
        Index const shift = offsets(order(row)) - starts(row);
        for (Index k = starts(row) + warp.lane(); k < starts(row + 1); k += warp.width())
          packed(k) = element(k + shift);
      });
  exec.fence();
  return packed;
}

template <class T>
void sort_within_rows(Context const& context, Rows<T>& rows) {
  Exec const& exec = context.exec();
  detail::Numbering const numbering = detail::number_columns(context, rows.indices, rows.shares);
  Vector<Index> const indices = rows.indices;
  auto const columns = device::tabulate<std::int32_t>(
      exec, "quadriga::sparse::columns"_label, length(indices),
      KOKKOS_LAMBDA(Index k) { return numbering.local(indices(k)); });
  auto const places = counting<double>(exec, 0, length(indices));
  detail::sort_rows(exec, LocalRows<double>{rows.offsets, columns, places}, numbering.size());
  device::for_each(
      exec, "quadriga::sparse::global_columns"_label, length(indices),
      QUADRIGA_LAMBDA(Index k) { indices(k) = numbering.global(columns(k)); });
  rows.values = elements_at(exec, rows.values, places);
}

/// Of the parts, the most elements that any sends in an SpMV, and the largest size over the mean.
struct Cut {
  double sent, imbalance;
};

Cut measure_cut(RowGraph const& graph, Parts const& parts) {
  Context const& context = graph.context();
  Links const links = graph.links();
  Index const ranks = context.ranks();
  auto const sums = zeros<Index>(context.exec(), "quadriga::sparse::measure_cut"_label, 2 * ranks);
  graph.update(parts);
  device::for_each(
      context.exec(), "quadriga::sparse::measure_cut"_label, links.rows, QUADRIGA_LAMBDA(Index row) {
        Index const readers = detail::Bonds(links, parts.data(), row).count;
        if (readers > 0) device::atomic_add(&sums(parts(row)), readers);
        device::atomic_add(&sums(ranks + parts(row)), links.sizes[row]);
      });
  std::vector<Index> all = to_host(context.exec(), sums);
  context.comm().all_reduce(std::span(all), Reduce::sum);
  std::span<Index const> const sent = std::span(all).first(ranks), sizes = std::span(all).last(ranks);
  return {double(std::ranges::max(sent)),
          double(std::ranges::max(sizes) * ranks) / double(std::reduce(sizes.begin(), sizes.end()))};
}

std::optional<Reordering> find_for_pattern(Context const& context, Rows<double> const& pattern) {
  // Below these, messages cost latency alone, or hide behind the rank's own entries on any network.
  constexpr double fewest_rows = 256, least_sent_for_a_row = 0.04;
  Exec const& exec = context.exec();
  double const rows = double(pattern.columns) / context.ranks();
  if (context.ranks() == 1 || pattern.shares.total() != pattern.columns || rows < fewest_rows) return std::nullopt;
  Vector<Index> const columns = pattern.indices;
  Index const first = pattern.shares.first(context.rank()), end = pattern.shares.first(context.rank() + 1);
  Index const foreign = device::sum_over(
      exec, "quadriga::sparse::count_foreign"_label, length(columns),
      KOKKOS_LAMBDA(Index k) { return columns(k) < first || columns(k) >= end ? 1 : 0; });
  double const entries = double(length(columns)) + rows;
  if (context.comm().all(double(foreign) < least_sent_for_a_row * rows) ||
      !has_room(context, {.device = 48 * entries})) {
    return std::nullopt;
  }

  RowGraph const graph(context, pattern);
  Parts const present = graph.at_places<std::int32_t>();
  fill(exec, present, context.rank());
  double const sent = measure_cut(graph, present).sent;
  if (sent < least_sent_for_a_row * rows) return std::nullopt;
  auto const is_better = [&](std::optional<Parts> const& parts) {
    if (!parts) return false;
    Cut const cut = measure_cut(graph, *parts);
    return cut.sent <= 0.75 * sent && cut.imbalance <= 1.1;
  };
  std::optional<Parts> parts = detail::split_into_boxes(graph, columns);
  if (!is_better(parts)) {
    // The partitioner takes as long as a few hundred products, so it is left for halos well above a cube's surface.
    if (sent < 9 * std::pow(rows, 2.0 / 3) || !has_room(context, {.device = 96 * entries})) return std::nullopt;
    parts = detail::split_by_levels(graph);
    if (!is_better(parts)) return std::nullopt;
  }
  return Reordering(context, slice(*parts, 0, graph.rows()));
}

}  // namespace

Reordering::Reordering(Context const& context, ConstVector<std::int32_t> const& ranks)
    : context_(&context), order_(counting<Index>(context.exec(), 0, length(ranks))) {
  Vector<Index> sorted = quadriga::converted<Index>(context.exec(), ranks);
  device::sort_pairs(context.exec(), sorted, order_, device::bits_for(context.ranks() - 1));
  outgoing_ = split_sorted(context.exec(), sorted, Partition::even(context.ranks(), context.ranks()));
  incoming_ = context.comm().incoming(outgoing_);
  shares_ = context.comm().partition(incoming_.total());
}

template <Scalar T>
Rows<T> Reordering::to_new(Rows<T>&& rows) const {
  Context const& context = *context_;
  Exec const& exec = context.exec();
  Vector<Index> const offsets = rows.offsets, order = order_;
  auto const starts = device::offsets_of(
      exec, "quadriga::sparse::offsets"_label, length(order),
      KOKKOS_LAMBDA(Index i) { return offsets(order(i) + 1) - offsets(order(i)); });
  Partition const outgoing(to_host(
      exec, elements_at(exec, starts, to_device(exec, "quadriga::comm::partition_bounds"_label, outgoing_.offsets()))));
  Vector<Index> const lengths = to_new(device::tabulate<Index>(
      exec, "quadriga::sparse::row_lengths"_label, length(order),
      KOKKOS_LAMBDA(Index row) { return offsets(row + 1) - offsets(row); }));
  Rows<T> moved{shares_, rows.columns, {}, {}, {}};
  moved.offsets = device::offsets_of(
      exec, "quadriga::sparse::offsets"_label, length(lengths), KOKKOS_LAMBDA(Index row) { return lengths(row); });
  {
    RowGraph const graph(context, {rows.shares, rows.columns, offsets, std::exchange(rows.indices, {}), {}});
    auto const numbers = graph.at_places<Index>();
    Vector<Index> const own = to_old(counting<Index>(exec, shares_.first(context.rank()), length(lengths)));
    copy(exec, numbers, own);
    graph.update(numbers);
    std::int32_t const* const places = graph.links().places;
    moved.indices = pack_rows<Index>(
        exec, offsets, order, starts, KOKKOS_LAMBDA(Index k) { return numbers(places[k]); });
  }
  moved.indices = deliver(context, moved.indices, outgoing);
  T const* const values = rows.values.data();
  moved.values = pack_rows<T>(
      exec, offsets, order, starts, KOKKOS_LAMBDA(Index k) { return values[k]; });
  rows = Rows<T>();
  moved.values = deliver(context, moved.values, outgoing);
  sort_within_rows(context, moved);
  return moved;
}

template <Scalar T>
std::optional<Reordering> find_reordering(Context const& context, Rows<T> const& rows) {
  return find_for_pattern(context, {rows.shares, rows.columns, rows.offsets, rows.indices, {}});
}

template Rows<double> Reordering::to_new(Rows<double>&&) const;
template Rows<ComplexDouble> Reordering::to_new(Rows<ComplexDouble>&&) const;
template std::optional<Reordering> find_reordering(Context const&, Rows<double> const&);
template std::optional<Reordering> find_reordering(Context const&, Rows<ComplexDouble> const&);

}  // namespace quadriga::sparse
