// Sinkhorn and Knopp's iteration (Pacific J. Math. 21, 1967), and for symmetric magnitudes its form by Knight, Ruiz and
// Ucar (SIAM J. Matrix Anal. Appl. 35, 2014). The 1-norm is used because the largest entries alone can all be 1 in a
// matrix that is still nearly singular, as in a saddle point problem.
//
// That iteration balances neighbours quickly, but takes very long to undo units that drift along a chain. So a matrix
// that is not symmetric tries several starts, among them the scaling of Curtis and Reid (J. Inst. Math. Appl. 10,
// 1972), which does not depend on the given units at all. The start that gives the largest determinant wins.
//
// While they are sought, the factors of empty rows and columns are zero.
#include "quadriga/core/krylov/driver/equilibration.hpp"

#include <algorithm>
#include <bit>

#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/runtime/random.hpp"

namespace quadriga::krylov::detail {
namespace {

using dense::magnitude_range;
using dense::MagnitudeRange;
using Elements = Vector<double>;

constexpr double balanced = 1.25;  // No sum is further from 1 than this factor.
constexpr int most_sweeps = 400;

Elements filled(Exec const& exec, Index count, double value) {
  auto elements = allocate<double>("quadriga::krylov::scale_factors"_label, count);
  fill(exec, elements, value);
  return elements;
}

void multiply(Exec const& exec, Magnitudes const& a, dense::MagnitudeProduct const& how, Elements const& x,
              Elements const& y) {
  zero(exec, y);
  a.add(how, x, y);
}

Elements product_of(Exec const& exec, Magnitudes const& a, dense::MagnitudeProduct const& how, Elements const& x) {
  Elements y = filled(exec, how.transposed ? a.columns : a.rows, 0);
  a.add(how, x, y);
  return y;
}

/// The factor by which the scaled sum that is furthest from 1 misses it.
double imbalance(Context const& context, Elements const& factors, Elements const& sums) {
  return dense::largest_over(
      context, "quadriga::krylov::imbalance"_label, length(sums), QUADRIGA_LAMBDA(Index i) {
        double const sum = factors(i) * sums(i);
        return sum > 0 ? math::fmax(sum, 1 / sum) : 1;
      });
}

/// Sets the factors to the reciprocals of the sums, or with `halfway` to the geometric mean of that and what they were.
void rescale(Exec const& exec, Elements const& factors, Elements const& sums, bool halfway) {
  Kokkos::parallel_for(
      "quadriga::krylov::rescale"_label, range(exec, length(sums)), QUADRIGA_LAMBDA(Index i) {
        double const sum = math::fmin(math::fmax(sums(i), 0x1p-1000), 0x1p1000);
        factors(i) = sums(i) == 0 ? 0 : halfway ? math::sqrt(factors(i)) / math::sqrt(sum) : 1 / sum;
      });
}

/// The sum of the logarithms of the factors that are in use, and their number.
dense::Sums<2> logarithms(dense::FusedReduction& reduction, Elements const& factors) {
  return reduction.sum<2>(
      "quadriga::krylov::sum_logarithms"_label, length(factors), QUADRIGA_LAMBDA(Index i, dense::Sums<2> & sums) {
        sums[0] += factors(i) > 0 ? math::log(factors(i)) : 0;
        sums[1] += factors(i) > 0 ? 1 : 0;
      });
}

/// Multiplies the factors by `common`, gives empty lines the largest, and returns that. They keep 9 bits, so that the
/// order in which threads added up the columns' sums does not show.
double settle(Context const& context, Elements const& factors, double common) {
  double const greatest = magnitude_range(context, factors).greatest, largest = greatest > 0 ? greatest : 1;
  Kokkos::parallel_for(
      "quadriga::krylov::settle_factors"_label, range(context.exec(), length(factors)), QUADRIGA_LAMBDA(Index i) {
        auto const bits = std::bit_cast<std::uint64_t>(common * (factors(i) > 0 ? factors(i) : largest));
        factors(i) = std::bit_cast<double>((bits + (std::uint64_t{1} << 43)) >> 44 << 44);
      });
  return common * largest;
}

/// Whether |A| and its transpose give the same product with a random vector, element by element.
bool has_symmetric_magnitudes(dense::FusedReduction& reduction, Magnitudes const& a) {
  Context const& context = reduction.context();
  Index const first = context.comm().partition(a.columns).first(context.rank());
  auto const x = allocate<double>("quadriga::krylov::probe"_label, a.columns);
  Kokkos::parallel_for(
      "quadriga::krylov::draw_weights"_label, range(context.exec(), a.columns),
      QUADRIGA_LAMBDA(Index i) { x(i) = 1 + random_bits(0x7363616c65, first + i).uniform(); });
  Elements const y = product_of(context.exec(), a, {}, x), z = product_of(context.exec(), a, {.transposed = true}, x);
  double const difference = dense::largest_over(
      context, "quadriga::krylov::compare_sums"_label, a.rows,
      QUADRIGA_LAMBDA(Index i) { return y(i) == z(i) ? 0 : math::fabs(y(i) - z(i)) / (y(i) + z(i)); });
  return difference <= 1e-6;
}

/// Structurally singular matrices have no balance, and their factors would drift apart without end.
bool has_drifted(Context const& context, Magnitudes const& a, Elements const& factors, int sweep) {
  return sweep % 16 == 15 && magnitude_range(context, factors).spread() > std::min(16 * a.range.spread(), 1e150);
}

Equilibration equilibrate_symmetric(dense::FusedReduction& reduction, Magnitudes const& a) {
  Context const& context = reduction.context();
  Elements const factors = filled(context.exec(), a.rows, 1), sums = filled(context.exec(), a.rows, 0);
  for (int sweep = 0; sweep < most_sweeps && !has_drifted(context, a, factors, sweep); ++sweep) {
    multiply(context.exec(), a, {}, factors, sums);
    bool const done = imbalance(context, factors, sums) <= balanced;
    rescale(context.exec(), factors, sums, true);
    if (done) break;
  }
  double const spread = magnitude_range(context, factors).spread(), largest = settle(context, factors, 1);
  return {factors, factors, largest, largest, std::min(spread * spread, a.range.spread()), true};
}

/// Sinkhorn and Knopp's iteration from one start. Its rows always sum to 1.
struct Balancing {
  Elements rows, columns;
  bool done = false;
  double gain = 0;  ///< The logarithm of the factor that the determinant gets.

  void run(dense::FusedReduction& reduction, Magnitudes const& a, int sweeps) {
    Context const& context = reduction.context();
    Exec const& exec = context.exec();
    Elements const row_sums = product_of(exec, a, {}, columns);
    rescale(exec, rows, row_sums, false);
    Elements const column_sums = product_of(exec, a, {.transposed = true}, rows);
    for (int sweep = 0; sweep < sweeps && !done && !has_drifted(context, a, columns, sweep); ++sweep) {
      if (sweep > 0) multiply(exec, a, {.transposed = true}, rows, column_sums);
      rescale(exec, columns, column_sums, false);
      multiply(exec, a, {}, columns, row_sums);
      done = imbalance(context, rows, row_sums) <= balanced;
      rescale(exec, rows, row_sums, false);
    }
    dense::Sums<2> const of_rows = logarithms(reduction, rows), of_columns = logarithms(reduction, columns);
    gain = of_rows[0] + of_columns[0] * of_rows[1] / of_columns[1];
  }

  [[nodiscard]] double spread(Context const& context) const {
    return magnitude_range(context, rows).spread() * magnitude_range(context, columns).spread();
  }
};

void exponentiate(Exec const& exec, Elements const& elements) {
  Kokkos::parallel_for(
      "quadriga::krylov::exponentiate"_label, range(exec, length(elements)),
      QUADRIGA_LAMBDA(Index i) { elements(i) = math::exp(math::fmin(math::fmax(elements(i), -300.0), 300.0)); });
}

/// The columns' factors with which the logarithms of the scaled entries have the least sum of squares. With the rows'
/// factors eliminated, their logarithms solve a Laplacian system, here by conjugate gradients.
Elements curtis_reid_columns(dense::FusedReduction& reduction, Magnitudes const& a) {
  Exec const& exec = reduction.exec();
  Elements const row_ones = filled(exec, a.rows, 1), column_ones = filled(exec, a.columns, 1);
  Elements const per_row = product_of(exec, a, {dense::Measure::pattern}, column_ones);
  Elements const in_column = product_of(exec, a, {dense::Measure::pattern, true}, row_ones);
  Elements const& per_column = column_ones;
  Elements const means = product_of(exec, a, {dense::Measure::logarithm}, column_ones);
  rescale(exec, per_row, per_row, false);
  rescale(exec, per_column, in_column, false);
  dense::scale_elements<double>(exec, per_row, false, means, means);

  Elements const r = product_of(exec, a, {dense::Measure::pattern, true}, means);
  dense::axpby(exec, -1, product_of(exec, a, {dense::Measure::logarithm, true}, row_ones), 1, r);
  Elements logs = filled(exec, a.columns, 0);
  Elements const p = filled(exec, a.columns, 0), q = filled(exec, a.columns, 0);
  double rho = 1;
  for (int iteration = 0; iteration < 5 * most_sweeps; ++iteration) {
    dense::scale_elements<double>(exec, per_column, false, r, q);
    double const previous = std::exchange(rho, dense::dot(reduction, r, q));
    if (rho < 1e-8) break;
    dense::axpby(exec, 1, q, rho / previous, p);
    multiply(exec, a, {dense::Measure::pattern}, p, means);
    dense::scale_elements<double>(exec, per_row, false, means, means);
    dense::axpby(exec, -1, means, 0, means);
    dense::scale_elements<double>(exec, in_column, false, p, q);
    a.add({dense::Measure::pattern, true}, means, q);
    double const curvature = dense::dot(reduction, p, q);
    if (!(curvature > 0)) break;
    dense::axpby(exec, rho / curvature, p, 1, logs);
    dense::axpby(exec, -rho / curvature, q, 1, r);
  }
  exponentiate(exec, logs);
  return logs;
}

std::optional<Equilibration> equilibrate_general(dense::FusedReduction& reduction, Magnitudes const& a, bool square,
                                                 bool small) {
  Context const& context = reduction.context();
  Exec const& exec = context.exec();
  // A rectangular sparse matrix seldom has a balance either, and so it gets only what evens out its start.
  auto const start_from = [&](Elements const& columns) {
    Balancing start{filled(exec, a.rows, 1), columns};
    start.run(reduction, a, square ? 8 : 2);
    return start;
  };
  Balancing best = start_from(filled(exec, a.columns, 1));
  if (square && !small && best.done && best.spread(context) <= uniform_spread) return std::nullopt;
  if (Balancing const other = start_from(normalise_columns(reduction, a).factors); other.gain > best.gain) best = other;

  // This start costs as much as a solve. It also takes convection for a drift of units, and so has a limit.
  bool drifts = false;
  if (small || !best.done) {
    Elements const columns = curtis_reid_columns(reduction, a);
    if (magnitude_range(context, columns).spread() <= std::clamp(a.range.spread(), 1e40, 1e100)) {
      Balancing const other = start_from(columns);
      drifts = other.gain > best.gain + 1;
      if (drifts) best = other;
    }
  }
  if (square && !best.done) best.run(reduction, a, most_sweeps);

  double const spread = drifts && best.done ? best.spread(context) : std::min(best.spread(context), a.range.spread());
  if (spread <= uniform_spread) return std::nullopt;
  dense::MagnitudeRange const columns = magnitude_range(context, best.columns);
  double const middle = std::sqrt(columns.least) * std::sqrt(columns.greatest);
  return Equilibration{best.rows, best.columns, settle(context, best.rows, middle),
                       settle(context, best.columns, 1 / middle), spread};
}

OneSided normalise_side(dense::FusedReduction& reduction, Magnitudes const& a, bool columns) {
  Exec const& exec = reduction.exec();
  Elements const factors = product_of(exec, a, {.transposed = columns}, filled(exec, columns ? a.rows : a.columns, 1));
  rescale(exec, factors, factors, false);
  settle(reduction.context(), factors, 1);
  return {factors,
          magnitude_range(reduction.context(), product_of(exec, a, {.transposed = !columns}, factors)).spread()};
}

}  // namespace

OneSided normalise_rows(dense::FusedReduction& reduction, Magnitudes const& a) {
  return normalise_side(reduction, a, false);
}
OneSided normalise_columns(dense::FusedReduction& reduction, Magnitudes const& a) {
  return normalise_side(reduction, a, true);
}

double spread_of_sums(Context const& context, Magnitudes const& a) {
  auto const of_side = [&](bool columns) {
    Elements const ones = filled(context.exec(), columns ? a.rows : a.columns, 1);
    return magnitude_range(context, product_of(context.exec(), a, {.transposed = columns}, ones)).spread();
  };
  double const of_rows = of_side(false);
  return std::max(of_rows, of_side(true));
}

Equilibration equilibrate_augmented(dense::FusedReduction& reduction, Magnitudes const& a,
                                    Vector<double> const& row_factors, double border) {
  Context const& context = reduction.context();
  Elements const factors = filled(context.exec(), a.rows + a.columns, 0);
  Elements const upper = slice(factors, 0, a.rows), lower = slice(factors, a.rows, a.columns);
  Kokkos::parallel_for(
      "quadriga::krylov::cap_factors"_label, range(context.exec(), a.rows),
      QUADRIGA_LAMBDA(Index i) { upper(i) = math::fmin(row_factors(i), border); });
  a.add({.transposed = true}, upper, lower);
  rescale(context.exec(), lower, lower, false);
  double const spread = magnitude_range(context, factors).spread(), largest = settle(context, factors, 1);
  return {factors, factors, largest, largest, spread * spread, true};
}

std::optional<Equilibration> equilibrate(dense::FusedReduction& reduction, Magnitudes const& a, bool square) {
  if (!a) return std::nullopt;
  Context const& context = reduction.context();
  bool const small = context.comm().all_reduce(a.columns, Reduce::sum) <= 1 << 16;
  bool const alike = a.range.spread() <= uniform_spread;
  if (alike && !(small && square)) return std::nullopt;
  require_memory(context, {.device = 8.0 * (5.0 * double(a.rows) + 8.0 * double(a.columns))}, "equilibrating");
  if (square && has_symmetric_magnitudes(reduction, a)) {
    if (alike) return std::nullopt;
    Equilibration found = equilibrate_symmetric(reduction, a);
    return found.spread > uniform_spread ? std::optional(found) : std::nullopt;
  }
  if (!square && spread_of_sums(context, a) <= uniform_spread / 8) return std::nullopt;
  return equilibrate_general(reduction, a, square, small);
}

}  // namespace quadriga::krylov::detail
