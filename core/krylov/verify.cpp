#include "quadriga/core/krylov/verify.hpp"

#include <limits>

#include "quadriga/core/krylov/detail/reference.hpp"

namespace quadriga::krylov {
namespace {

template <class T>
std::vector<double> parts_on_host(Context const& context, Vector<T> const& items) {
  return to_host(context.exec(), viewed_as<double const>(items));
}

template <class T>
bool holds(Context const& context, detail::HostRows const& a, ClaimOf<T> const& claim) {
  Stop const stop = claim.result.stop;
  if (stop != Stop::converged && stop != Stop::least_squares) return false;
  detail::HostSystem const system{claim.shift, claim.damp, parts_on_host(context, claim.b),
                                  parts_on_host(context, claim.x)};
  detail::ReferenceNorms const norms = detail::reference_norms(context.comm(), a, system, stop == Stop::least_squares);
  // The solver saw b - Ax only as well as double precision forms it.
  double const epsilon = std::numeric_limits<double>::epsilon();
  if (stop == Stop::converged) {
    return norms.residual <= claim.options.atol + claim.options.rtol * norms.b + epsilon * norms.terms;
  }
  bool const has_floor = claim.result.method != Method::lsqr && claim.result.method != Method::lsmr;
  double const floor = has_floor ? (claim.single ? least_squares_floor_single : least_squares_floor) : 0;
  double const a_norm = claim.result.matrix_norm;
  double const noise =
      16 * (claim.single ? std::numeric_limits<float>::epsilon() : epsilon) * (a_norm * norms.x + norms.b);
  return norms.stretch <= a_norm * (2 * (claim.options.ls_tol + floor) + noise / norms.residual);
}

}  // namespace

template <Scalar T>
bool verify(Context const& context, sparse::Rows<T> const& a, std::type_identity_t<ClaimOf<T>> const& claim) {
  Exec const& exec = context.exec();
  return holds(context,
               detail::HostRows{a.shares, sparse::column_shares(a.shares, a.columns), is_complex<T>,
                                to_host(exec, a.offsets), to_host(exec, a.indices), parts_on_host(context, a.values)},
               claim);
}

template <Scalar T>
bool verify(Context const& context, DenseRows<T> const& a, std::type_identity_t<ClaimOf<T>> const& claim) {
  return holds(context,
               detail::HostRows{a.shares,
                                sparse::column_shares(a.shares, a.columns),
                                is_complex<T>,
                                {},
                                {},
                                parts_on_host(context, a.values)},
               claim);
}

template bool verify(Context const&, sparse::Rows<double> const&, Claim const&);
template bool verify(Context const&, DenseRows<double> const&, Claim const&);
template bool verify(Context const&, sparse::Rows<ComplexDouble> const&, ClaimOf<ComplexDouble> const&);
template bool verify(Context const&, DenseRows<ComplexDouble> const&, ClaimOf<ComplexDouble> const&);

}  // namespace quadriga::krylov
