// Aggregates grow around a maximal set of rows that are more than two strong couplings apart (Bell, Dalton and Olson,
// SIAM J. Sci. Comput. 34, 2012).
#include "quadriga/core/krylov/preconditioners/aggregation.hpp"

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/device/search.hpp"
#include "quadriga/core/sparse/algebra.hpp"

namespace quadriga::krylov::detail {
namespace {

/// An entry is strong if it has this fraction of its row's strongest.
constexpr double strong_share = 0.1;

/// A rank's rows, and the sizes of their couplings.
template <class W>
struct Couplings {
  Vector<Index> offsets, indices;
  Vector<W> values;
  Index first;
  Vector<double> strongest;  ///< Of each row's entries off the diagonal.

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Index rows() const { return length(offsets) - 1; }

  /// Whether entry k of the row is strong, or is the diagonal.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool stays(Index row, Index k) const {
    return indices(k) == first + row || (values(k) != W(0) && magnitude(values(k)) >= strong_share * strongest(row));
  }

  /// Whether entry k of the row joins it to another of the rank's rows. The answer is the same from both sides, and is
  /// yes for each row's strongest coupling, so that no row is left out.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool joins(Index row, Index k) const {
    Index const other = indices(k) - first;
    if (other < 0 || other >= rows() || other == row) return false;
    Index const mirror = device::binary_search(indices, offsets(other), offsets(other + 1), first + row);
    if (mirror < 0) return false;
    double const here = magnitude(values(k)), there = magnitude(values(mirror)), size = math::fmax(here, there);
    return size > 0 && (here == strongest(row) || there == strongest(other) ||
                        size >= strong_share * (math::sqrt(strongest(row)) * math::sqrt(strongest(other))));
  }
};

template <class W>
Couplings<W> measure_couplings(Context const& context, sparse::Rows<W> const& rows) {
  Couplings<W> a{rows.offsets, rows.indices, rows.values, rows.shares.first(context.rank()), {}};
  a.strongest = device::tabulate<double>(
      context.exec(), "quadriga::krylov::strongest_coupling"_label, a.rows(), KOKKOS_LAMBDA(Index row) {
        double most = 0;
        for (Index k = a.offsets(row); k < a.offsets(row + 1); ++k) {
          if (a.indices(k) != a.first + row) most = math::fmax(most, magnitude(a.values(k)));
        }
        return most;
      });
  return a;
}

/// The graph of the couplings that join rows, with their sizes.
template <class W>
sparse::LocalRows<float> strong_graph(Exec const& exec, Couplings<W> const& a) {
  auto const joins = allocate<bool>("quadriga::krylov::joins"_label, length(a.indices));
  Vector<Index> const offsets = device::offsets_of(
      exec, "quadriga::krylov::strong_offsets"_label, a.rows(), KOKKOS_LAMBDA(Index row) {
        Index count = 0;
        for (Index k = a.offsets(row); k < a.offsets(row + 1); ++k) count += (joins(k) = a.joins(row, k)) ? 1 : 0;
        return count;
      });
  auto const columns =
      allocate<std::int32_t>("quadriga::krylov::strong_columns"_label, read_element(exec, offsets, a.rows()));
  auto const sizes = allocate<float>("quadriga::krylov::strong_sizes"_label, length(columns));
  Kokkos::parallel_for(
      "quadriga::krylov::list_strong"_label, range(exec, a.rows()), QUADRIGA_LAMBDA(Index row) {
        for (Index k = a.offsets(row), next = offsets(row); k < a.offsets(row + 1); ++k) {
          if (!joins(k)) continue;
          columns(next) = std::int32_t(a.indices(k) - a.first);
          sizes(next++) = float(magnitude(a.values(k)) / a.strongest(row));
        }
      });
  exec.fence();
  return {offsets, columns, sizes};
}

struct Aggregates {
  Index count;
  Vector<std::int32_t> of_row;  ///< -1 for a row with no couplings, which the smoother solves.
};

Aggregates aggregate(Exec const& exec, sparse::LocalRows<float> const& graph, Vector<double> const& strongest) {
  Vector<std::int32_t> const roots = sparse::distant_vertices(exec, graph.offsets, graph.columns);
  Vector<Index> const numbers = device::offsets_of(
      exec, "quadriga::krylov::aggregate_numbers"_label, length(roots),
      KOKKOS_LAMBDA(Index i) { return strongest(roots(i)) > 0 ? 1 : 0; });
  auto const near_root = allocate<std::int32_t>("quadriga::krylov::near_root"_label, length(strongest));
  fill(exec, near_root, -1);
  Kokkos::parallel_for(
      "quadriga::krylov::gather_neighbours"_label, range(exec, length(roots)), QUADRIGA_LAMBDA(Index i) {
        if (numbers(i + 1) == numbers(i)) return;
        auto const number = near_root(roots(i)) = std::int32_t(numbers(i));
        for (Index k = graph.offsets(roots(i)); k < graph.offsets(roots(i) + 1); ++k)
          near_root(graph.columns(k)) = number;
      });
  // Each other row goes to the aggregate to which it is most strongly coupled, among a bounded number of candidates.
  auto const of_row = device::tabulate<std::int32_t>(
      exec, "quadriga::krylov::aggregates"_label, length(strongest), KOKKOS_LAMBDA(Index row) {
        std::int32_t best = near_root(row);
        if (best >= 0) return best;
        float most = -1;
        for (Index k = graph.offsets(row), tried = 0; k < graph.offsets(row + 1) && tried < 16; ++k) {
          std::int32_t const candidate = near_root(graph.columns(k));
          if (candidate < 0 || candidate == best) continue;
          float coupling = 0;
          for (Index j = k; j < graph.offsets(row + 1); ++j)
            coupling += near_root(graph.columns(j)) == candidate ? graph.values(j) : 0;
          if (coupling > most) best = candidate;
          most = math::fmax(most, coupling);
          ++tried;
        }
        return best;
      });
  return {read_element(exec, numbers, length(roots)), of_row};
}

/// A 1 in each row, in the column of its aggregate.
template <class W>
sparse::Rows<W> piecewise_constant(Context const& context, Partition const& shares, Partition const& coarse_shares,
                                   Vector<std::int32_t> const& of_row) {
  Exec const& exec = context.exec();
  Index const rows = length(of_row), first = coarse_shares.first(context.rank());
  Vector<Index> const offsets = device::offsets_of(
      exec, "quadriga::sparse::offsets"_label, rows, KOKKOS_LAMBDA(Index row) { return of_row(row) >= 0 ? 1 : 0; });
  auto const indices = allocate<Index>("quadriga::sparse::global_columns"_label, read_element(exec, offsets, rows));
  auto const values = allocate<W>("quadriga::sparse::values"_label, length(indices));
  Kokkos::parallel_for(
      "quadriga::krylov::list_aggregates"_label, range(exec, rows), QUADRIGA_LAMBDA(Index row) {
        if (of_row(row) < 0) return;
        indices(offsets(row)) = first + of_row(row);
        values(offsets(row)) = 1;
      });
  return {shares, coarse_shares.total(), offsets, indices, values};
}

/// I - weight D^-1 A, with the weak entries of A moved to its diagonal so that row sums stay.
template <class W>
sparse::Rows<W> jacobi_step(Exec const& exec, Partition const& shares, Couplings<W> const& a,
                            Vector<W> const& inverse_diagonal, double weight) {
  Vector<Index> const offsets = device::offsets_of(
      exec, "quadriga::sparse::offsets"_label, a.rows(), KOKKOS_LAMBDA(Index row) {
        Index count = 0;
        for (Index k = a.offsets(row); k < a.offsets(row + 1); ++k) count += a.stays(row, k) ? 1 : 0;
        return count;
      });
  auto const indices = allocate<Index>("quadriga::sparse::global_columns"_label, read_element(exec, offsets, a.rows()));
  auto const values = allocate<W>("quadriga::sparse::values"_label, length(indices));
  Kokkos::parallel_for(
      "quadriga::krylov::form_jacobi_step"_label, range(exec, a.rows()), QUADRIGA_LAMBDA(Index row) {
        W const factor = -weight * inverse_diagonal(row);
        W weak = 0;
        for (Index k = a.offsets(row); k < a.offsets(row + 1); ++k) weak += a.stays(row, k) ? W(0) : a.values(k);
        for (Index k = a.offsets(row), next = offsets(row); k < a.offsets(row + 1); ++k) {
          if (!a.stays(row, k)) continue;
          indices(next) = a.indices(k);
          values(next++) = a.indices(k) == a.first + row ? W(1) + factor * (a.values(k) + weak) : factor * a.values(k);
        }
      });
  return {shares, shares.total(), offsets, indices, values};
}

}  // namespace

template <Scalar W>
Prolongation<W> smoothed_prolongation(Context const& context, sparse::Rows<W> const& a,
                                      Vector<W> const& inverse_diagonal, double bound) {
  Exec const& exec = context.exec();
  Couplings<W> const couplings = measure_couplings(context, a);
  Aggregates const aggregates = aggregate(exec, strong_graph(exec, couplings), couplings.strongest);
  Partition const coarse_shares = context.comm().partition(aggregates.count);
  return {coarse_shares,
          sparse::spgemm(context, jacobi_step(exec, a.shares, couplings, inverse_diagonal, 4 / (3 * bound)),
                         piecewise_constant<W>(context, a.shares, coarse_shares, aggregates.of_row), coarse_shares)};
}

template Prolongation<double> smoothed_prolongation(Context const&, sparse::Rows<double> const&, Vector<double> const&,
                                                    double);
template Prolongation<ComplexDouble> smoothed_prolongation(Context const&, sparse::Rows<ComplexDouble> const&,
                                                           Vector<ComplexDouble> const&, double);

}  // namespace quadriga::krylov::detail
