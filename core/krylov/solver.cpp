#include "quadriga/core/krylov/solver.hpp"

#include "quadriga/core/krylov/detail/engine.hpp"

namespace quadriga::krylov {
namespace {

template <class T>
std::unique_ptr<detail::Cycle<RealOf<T>>> make_cycle(detail::Attempt const& attempt,
                                                     detail::Workspace<RealOf<T>> const& work, bool single_reduction) {
  switch (attempt.method) {
    case Method::minres_qlp:
      return detail::make_minres_qlp(work);
    case Method::minres:
      return detail::make_minres(work);
    case Method::gmres:
    case Method::fgmres:
      return detail::make_gmres<T>(work, attempt.restart, attempt.method == Method::fgmres);
    case Method::bicgstab:
      return detail::make_bicgstab<T>(work);
    case Method::lsqr:
      return detail::make_lsqr(work);
    case Method::lsmr:
      return detail::make_lsmr(work);
    default:
      return single_reduction ? detail::make_single_reduction_cg(work) : detail::make_cg(work);
  }
}

template <class T>
detail::Problem<RealOf<T>> describe_problem(Context const& context, Operator<T> const& a,
                                            SolverOptions<T> const& options) {
  using R = RealOf<T>;
  Partition const &rows = a.shares(), &columns = a.column_shares();
  Operator<T> const* const m = options.preconditioner;
  if (rows.total() == columns.total() && rows != columns) {
    throw InputError("the rows and the columns of a square operator must be shared alike");
  }
  if (m && (m->shares() != columns || m->column_shares() != columns)) {
    throw InputError("the preconditioner must be square, and shared over the ranks as x is");
  }
  if (!(options.damp >= 0)) throw InputError("the damping must not be negative");
  return {
      detail::as_real(context, a),
      m ? detail::as_real(context, *m) : detail::Map<R>{},
      [&context, &a] { return a.adjoint() ? detail::as_real(context, *a.adjoint()) : detail::Map<R>{}; },
      [single_reduction = options.single_reduction](detail::Attempt const& attempt, detail::Workspace<R> const& work) {
        return make_cycle<T>(attempt, work, single_reduction);
      },
      {rows.total(), columns.total(), parts<T> * columns.total(), false, m != nullptr, options.damp > 0,
       options.restart},
      options.damp};
}

}  // namespace

template <class T>
struct Solver<T>::Implementation {
  using R = RealOf<T>;

  Implementation(Context const& place, Operator<T> const& given, SolverOptions<T> const& options)
      : context(place),
        a(given),
        damp(options.damp),
        engine(context, describe_problem(context, a, options), options.method) {}

  /// Sets r to the residual with `exact`, in its precision, divided by its norm, and returns that norm.
  template <class U>
  double unit_residual(Operator<U> const& exact, ConstVector<U> const& b, Vector<RealOf<U>> const& x,
                       Vector<RealOf<U>> const& r) {
    Index const rows = parts<U> * length(b);
    Vector<RealOf<U>> const top = slice(r, 0, rows);
    exact.apply(viewed_as<U const>(x), viewed_as<U>(top));
    detail::combine(context.exec(), 1, viewed_as<RealOf<U> const>(b), -1, top);
    if (damp > 0) detail::combine(context.exec(), -damp, x, 0, slice(r, rows, length(x)));
    return detail::normalise_evenly(engine.sweeper(), r);
  }

  template <class U>
  SolveResult solve(Operator<U> const& exact, ConstVector<U> const& b, Vector<T> const& x, SolveOptions const& options,
                    std::optional<detail::Resumption<R>> const& earlier = {}) {
    Region const region("quadriga::krylov::solve"_label);
    int const rank = context.rank();
    auto const fits = [&](auto const& map) {
      return length(b) == map.shares().count(rank) && length(x) == map.column_shares().count(rank);
    };
    bool const guess_fits = !earlier || length(earlier->guess) == 0 || length(earlier->guess) == parts<T> * length(x);
    if (!context.comm().all(fits(a) && fits(exact) && guess_fits)) {
      throw InputError("b and x must be shared over the ranks as the rows and the columns of the matrix are");
    }
    auto const recompute = [&](Vector<R> const& trial, Vector<R> const& r) {
      if constexpr (std::is_same_v<U, T>) {
        return unit_residual(exact, b, trial, r);
      } else {
        grow(wide_x, "quadriga::krylov::wide_x"_label, length(trial));
        grow(wide_r, "quadriga::krylov::wide_residual"_label, length(r));
        convert(context.exec(), wide_x, trial);
        double const size = unit_residual(exact, b, wide_x, wide_r);
        convert(context.exec(), r, wide_r);
        return size;
      }
    };
    double const b_norm = detail::norm<RealOf<U>>(engine.sweeper(), viewed_as<RealOf<U> const>(b));
    return engine.solve(viewed_as<R>(x), b_norm, std::cref(recompute), options, earlier);
  }

  Context const& context;
  Operator<T> const& a;
  double damp;
  detail::Engine<R> engine;
  Vector<double> wide_x, wide_r;
};

template <class T>
Solver<T>::Solver(Context const& context, Operator<T> const& a, SolverOptions<T> const& options)
    : implementation_(std::make_unique<Implementation>(context, a, options)) {}

template <class T>
Solver<T>::Solver(Solver&&) noexcept = default;

template <class T>
Solver<T>::~Solver() = default;

template <class T>
SolveResult Solver<T>::solve(ConstVector<T> const& b, Vector<T> const& x, SolveOptions const& options) {
  return implementation_->solve(implementation_->a, b, x, options);
}

template <class T>
SolveResult Solver<T>::solve(Operator<Wide<T>> const& exact, ConstVector<Wide<T>> const& b, Vector<T> const& x,
                             SolveOptions const& options) {
  return implementation_->solve(exact, b, x, options);
}

template <class T>
SolveResult Solver<T>::resume(Operator<Wide<T>> const& exact, ConstVector<Wide<T>> const& b, Vector<T> const& x,
                              Position const& from, ConstVector<T> const& guess, SolveOptions const& options) {
  return implementation_->solve(exact, b, x, options,
                                detail::Resumption<RealOf<T>>{from, viewed_as<RealOf<T> const>(guess)});
}

template <class T>
Position Solver<T>::snapshot(Vector<T> const& iterate) {
  return implementation_->engine.snapshot(viewed_as<RealOf<T>>(iterate));
}

template <class T>
std::span<double const> Solver<T>::residual_history() const {
  return implementation_->engine.history().residuals();
}

template class Solver<float>;
template class Solver<double>;
template class Solver<ComplexSingle>;
template class Solver<ComplexDouble>;

}  // namespace quadriga::krylov
