// Checks a solve with plain loops on the host, in extended precision, that share no code with the operators.
#pragma once

#include "quadriga/core/krylov/solver.hpp"

namespace quadriga::krylov {

/// A solve of (A - shift I) x = b, and what was asked of it.
struct Claim {
  ConstVector<double> b, x;
  double shift;
  SolveOptions options;
  SolveResult result;
};

/// Whether x is the solution, or the least-squares solution, that the result says it is. Collective.
[[nodiscard]] bool verify(Context const& context, sparse::Rows<double> const& a, Claim const& claim);
[[nodiscard]] bool verify(Context const& context, DenseRows<double> const& a, Claim const& claim);

}  // namespace quadriga::krylov
