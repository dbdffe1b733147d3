#include "quadriga/core/krylov/verify.hpp"

#include <limits>

#include "quadriga/core/krylov/detail/reference.hpp"

namespace quadriga::krylov {
namespace {

bool holds(Context const& context, detail::HostRows const& a, Claim const& claim) {
  detail::ReferenceNorms const norms = detail::reference_norms(
      context.comm(), a, claim.shift, to_host(context.exec(), claim.b), to_host(context.exec(), claim.x));
  // The solver saw b - Ax only as well as double precision forms it.
  double const epsilon = std::numeric_limits<double>::epsilon();
  if (claim.result.stop == Stop::converged) {
    return norms.residual <= claim.options.atol + claim.options.rtol * norms.b + epsilon * norms.terms;
  }
  double const a_norm = claim.result.matrix_norm, noise = 16 * epsilon * (a_norm * norms.x + norms.b);
  return claim.result.stop == Stop::least_squares &&
         norms.stretch <= a_norm * (2 * (claim.options.ls_tol + least_squares_floor) + noise / norms.residual);
}

}  // namespace

bool verify(Context const& context, sparse::Rows<double> const& a, Claim const& claim) {
  Exec const& exec = context.exec();
  return holds(context, {a.shares, to_host(exec, a.offsets), to_host(exec, a.indices), to_host(exec, a.values)}, claim);
}

bool verify(Context const& context, DenseRows<double> const& a, Claim const& claim) {
  return holds(context, {a.shares, {}, {}, to_host(context.exec(), a.values)}, claim);
}

}  // namespace quadriga::krylov
