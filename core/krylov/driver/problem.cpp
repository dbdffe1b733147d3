#include "quadriga/core/krylov/driver/problem.hpp"

namespace quadriga::krylov::detail {
namespace {

using dense::MagnitudeProduct;
using Factors = std::optional<Vector<double>>;

/// diag(left) A diag(right), or with `inverse` the same with the factors' reciprocals.
template <class R>
Map<R> between(Exec const& exec, Factors const& left, Map<R> const& a, Factors const& right, bool inverse) {
  if (!a) return a;
  auto const scaled_x = allocate<R>("quadriga::krylov::scaled_operand"_label, right ? a.columns : 0);
  Map<R> result = a;
  result.apply = [&exec, left, a, right, inverse, scaled_x](ConstVector<R> const& x, Vector<R> const& y) {
    if (right) dense::scale_elements<R>(exec, *right, inverse, x, scaled_x);
    a(right ? ConstVector<R>(scaled_x) : x, y);
    if (left) dense::scale_elements<R>(exec, *left, inverse, y, y);
  };
  return result;
}

}  // namespace

template <class R>
Problem<R> damped(Exec const& exec, Problem<R> const& problem, double damp) {
  if (damp == 0) return problem;
  Problem<R> result = problem;
  result.a.rows += problem.a.columns;
  result.a.apply = [&exec, a = problem.a, damp](ConstVector<R> const& x, Vector<R> const& y) {
    a(x, slice(y, 0, a.rows));
    dense::axpby(exec, damp, x, 0, slice(y, a.rows, a.columns));
  };
  result.adjoint = [&exec, make = problem.adjoint, damp]() -> Map<R> {
    Map<R> adjoint = make();
    if (!adjoint) return adjoint;
    auto const apply = [&exec, adjoint, damp](ConstVector<R> const& x, Vector<R> const& y) {
      adjoint(slice(x, 0, adjoint.columns), y);
      dense::axpby(exec, damp, slice(x, adjoint.columns, adjoint.rows), 1, y);
    };
    return {apply, adjoint.rows, adjoint.columns + adjoint.rows, adjoint.first_column, adjoint.replayable};
  };
  Magnitudes const& m = problem.magnitudes;
  if (!m) return result;
  auto const add = [&exec, m, damp](dense::MagnitudeProduct const& how, ConstVector<double> const& x,
                                    Vector<double> const& y) {
    if (how.transposed) {
      m.add(how, slice(x, 0, m.rows), y);
      dense::axpby(exec, how.of(damp), slice(x, m.rows, m.columns), 1, y);
    } else {
      m.add(how, x, slice(y, 0, m.rows));
      dense::axpby(exec, how.of(damp), x, 1, slice(y, m.rows, m.columns));
    }
  };
  result.magnitudes = {add, m.range.with(damp), m.rows + m.columns, m.columns};
  return result;
}

template <class R>
Problem<R> scaled(Exec const& exec, Problem<R> const& problem, Scaling const& scaling) {
  // What is near A^H A says nothing of a matrix whose rows have other weights.
  Problem<R> result = problem.normal && scaling.rows ? without_preconditioner(problem) : problem;
  result.a = between(exec, scaling.rows, problem.a, scaling.columns, false);
  result.precondition =
      between(exec, scaling.columns, result.precondition, problem.normal ? scaling.columns : scaling.rows, true);
  result.adjoint = [&exec, make = problem.adjoint, scaling] {
    return between(exec, scaling.columns, make(), scaling.rows, false);
  };
  result.magnitudes = {};
  return result;
}

template <class R>
Problem<R> transposed(Problem<R> const& problem) {
  Problem<R> result = without_preconditioner(problem);
  result.a = problem.traits.hermitian ? problem.a : problem.adjoint();
  if (!result.a) throw InputError("a badly scaled system that is singular or not square needs the operator's adjoint");
  result.adjoint = [a = problem.a] { return a; };
  ProblemTraits& traits = result.traits;
  if (traits.damped) traits.rows += traits.columns;
  traits.damped = false;
  std::swap(traits.rows, traits.columns);
  if (Magnitudes const& m = problem.magnitudes) {
    auto const add = [m](dense::MagnitudeProduct const& how, ConstVector<double> const& x, Vector<double> const& y) {
      m.add({how.measure, !how.transposed}, x, y);
    };
    result.magnitudes = {add, m.range, m.columns, m.rows};
  }
  return result;
}

template <class R>
Problem<R> augmented(Exec const& exec, Problem<R> const& problem, double alpha) {
  Problem<R> result = transposed(problem);
  Map<R> const a = problem.a, adjoint = result.a;
  auto const apply = [&exec, a, adjoint, alpha](ConstVector<R> const& x, Vector<R> const& y) {
    a(slice(x, a.rows, a.columns), slice(y, 0, a.rows));
    dense::axpby(exec, alpha, slice(x, 0, a.rows), 1, slice(y, 0, a.rows));
    adjoint(slice(x, 0, a.rows), slice(y, a.rows, a.columns));
  };
  Index const own = a.rows + a.columns;
  result.a = {apply, own, own, a.first_column + adjoint.first_column, a.replayable && adjoint.replayable};
  result.adjoint = [whole = result.a] { return whole; };

  Magnitudes const& m = problem.magnitudes;
  auto const add = [&exec, m, alpha](dense::MagnitudeProduct const& how, ConstVector<double> const& x,
                                     Vector<double> const& y) {
    m.add({how.measure, false}, slice(x, m.rows, m.columns), slice(y, 0, m.rows));
    dense::axpby(exec, how.of(alpha), slice(x, 0, m.rows), 1, slice(y, 0, m.rows));
    m.add({how.measure, true}, slice(x, 0, m.rows), slice(y, m.rows, m.columns));
  };
  result.magnitudes = {add, m.range.with(alpha), m.rows + m.columns, m.rows + m.columns};
  ProblemTraits& traits = result.traits;
  traits.rows = traits.columns = traits.rows + traits.columns;
  traits.hermitian = true;
  return result;
}

#define QUADRIGA_INSTANTIATE(R)                                               \
  template Problem<R> damped(Exec const&, Problem<R> const&, double);         \
  template Problem<R> scaled(Exec const&, Problem<R> const&, Scaling const&); \
  template Problem<R> transposed(Problem<R> const&);                          \
  template Problem<R> augmented(Exec const&, Problem<R> const&, double);
QUADRIGA_INSTANTIATE(float)
QUADRIGA_INSTANTIATE(double)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::krylov::detail
