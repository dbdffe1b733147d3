#include "quadriga/core/krylov/verify/verify.hpp"

#include <limits>

#include "quadriga/core/krylov/system.hpp"
#include "quadriga/core/krylov/verify/reference.hpp"

namespace quadriga::krylov {
namespace {

template <class T>
std::vector<double> parts_on_host(Context const& context, Vector<T> const& elements) {
  return to_host(context.exec(), viewed_as<double const>(elements));
}

template <class T>
bool holds(Context const& context, detail::HostRows const& a, ClaimOf<T> const& claim) {
  Stop const stop = claim.result.stop;
  if (!succeeded(stop)) return false;
  detail::HostSystem const system{claim.shift, claim.damp, parts_on_host(context, claim.b),
                                  parts_on_host(context, claim.x)};
  // The solver tests 2-norms, in which one row or column may have this many times its part.
  double const one_of_all = std::sqrt(double(std::max(a.shares.total(), a.column_shares.total())));
  double const epsilon = std::numeric_limits<double>::epsilon();
  double const rounding = 1e3 * one_of_all * (claim.single ? std::numeric_limits<float>::epsilon() : epsilon);
  if (stop == Stop::least_squares) {
    bool const has_floor = claim.result.method != Method::lsqr && claim.result.method != Method::lsmr;
    double const floor = has_floor ? (claim.single ? least_squares_floor_single : least_squares_floor) : 0;
    detail::ColumnAllowance const allowance{2 * floor, 16 * claim.options.ls_tol,
                                            claim.single ? rounding / 30 : 50 * rounding};
    return detail::reference_errors(context.comm(), a, system, allowance).worst_column <= 1;
  }
  detail::ReferenceErrors const errors = detail::reference_errors(context.comm(), a, system, {});
  double const tolerance = claim.options.atol + claim.options.rtol * errors.b;
  // The solver saw b - Ax only as well as double precision forms it.
  double const unseen = (stop == Stop::converged ? epsilon : rounding) * errors.terms;
  return errors.residual <= tolerance + unseen &&
         (errors.residual == 0 || errors.worst_row <= 1e3 * one_of_all * tolerance / errors.b + 30 * rounding);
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

template <class W>
bool verify(Context const& context, System<W> const& system, SystemOptions const& options,
            Solution<W> const& solution) {
  bool all = solution.finished;
  for (std::size_t k = 0; k < solution.results.size(); ++k) {
    ClaimOf<W> const claim{system.b[k],         solution.x[k], options.shift, options.solve,
                           solution.results[k], options.damp,  options.single};
    all &= std::visit([&](auto const& rows) { return verify(context, rows, claim); }, system.matrix);
  }
  return all;
}

template bool verify(Context const&, System<double> const&, SystemOptions const&, Solution<double> const&);
template bool verify(Context const&, System<ComplexDouble> const&, SystemOptions const&,
                     Solution<ComplexDouble> const&);

}  // namespace quadriga::krylov
