// Finds the units of a matrix's rows and columns: factors that give each of them a 1-norm near 1. All is collective.
#pragma once

#include "quadriga/core/krylov/driver/problem.hpp"

namespace quadriga::krylov::detail {

/// Units that differ by no more than this count as alike.
inline constexpr double uniform_spread = 256;

struct Equilibration {
  Vector<double> rows, columns;
  double largest_row = 1, largest_column = 1;  ///< Of the factors.
  double spread = 1;       ///< By how much the units of the entries differ, from the smallest to the largest.
  bool symmetric = false;  ///< The magnitudes are, and so the rows' factors are the columns'.
};

/// Returns nothing if the units are alike. If the entries of a large matrix are, that takes no pass over them.
[[nodiscard]] std::optional<Equilibration> equilibrate(dense::FusedReduction& reduction, Magnitudes const& a,
                                                       bool square);

/// By how much the sums of the rows differ, or those of the columns if that is more.
[[nodiscard]] double spread_of_sums(Context const& context, Magnitudes const& a);

/// For (I / border^2, A; A^H, 0), where A's rows have these factors. Those with a larger one are ruled by the diagonal.
[[nodiscard]] Equilibration equilibrate_augmented(dense::FusedReduction& reduction, Magnitudes const& a,
                                                  Vector<double> const& row_factors, double border);

/// The factors for one side alone, and by how much the sums of the other side then still differ.
struct OneSided {
  Vector<double> factors;
  double spread_left;
};

[[nodiscard]] OneSided normalise_rows(dense::FusedReduction& reduction, Magnitudes const& a);
[[nodiscard]] OneSided normalise_columns(dense::FusedReduction& reduction, Magnitudes const& a);

}  // namespace quadriga::krylov::detail
