#include "python/binding/operator_solver.hpp"

#include <fmt/format.h>

#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/sparse/balance.hpp"

namespace quadriga::python {
namespace {

using krylov::Method;
using krylov::Preconditioning;

/// A copy of a distributed vector for a function, which may keep or change it.
template <class W>
Array argument_from(Call const& call, ConstVector<W> const& part, Partition const& shares, Array earlier = {}) {
  Array array = renewed(call, std::move(earlier), element_for<W>(), {call.splits() ? shares.total() : length(part)});
  if (call.splits()) clear(call.exec, array);
  copy_into(call.exec, array, call.splits() ? shares.first(call.context.rank()) : 0, part);
  if (call.splits()) merge_ranks(call.context, array);
  return array;
}

template <class W>
class FunctionOperator final : public krylov::Operator<W> {
 public:
  FunctionOperator(Call* const& call, std::string name, Partition rows, Partition columns)
      : call_(call), name_(std::move(name)), rows_(std::move(rows)), columns_(std::move(columns)) {
    if (name_ == "matrix" && call->has_function("adjoint"))
      adjoint_ = std::make_unique<FunctionOperator>(call, "adjoint", columns_, rows_);
  }

  [[nodiscard]] Partition const& shares() const override { return rows_; }
  [[nodiscard]] Partition const& column_shares() const override { return columns_; }
  [[nodiscard]] krylov::Operator<W> const* adjoint() const override { return adjoint_.get(); }

  void apply(ConstVector<W> const& x, Vector<W> const& y) const override {
    Call& call = *call_;
    x_ = argument_from(call, x, columns_, std::move(x_));
    call.context.comm().agree([&] {
      Array const product = call.invoke(name_, {{"x", x_}}).value();
      Index const size = call.splits() ? rows_.total() : length(y),
                  first = call.splits() ? rows_.first(call.context.rank()) : 0;
      if (product.size() != size)
        throw InputError(
            fmt::format("{}: the function gave {} numbers, where {} are needed", name_, product.size(), size));
      if (product.element == Element::complex128 && !is_complex<W>)
        throw InputError(name_ + ": the function gave complex numbers, and the system is real; give a complex b");
      copy(call.exec, y, to_vector<W>(call.exec, product, {first, first + length(y)}));
      call.exec.fence();
    });
  }

 private:
  Call* const& call_;
  std::string name_;
  Partition rows_, columns_;
  std::unique_ptr<FunctionOperator> adjoint_;
  mutable Array x_;
};

/// A GPU takes several iterations at a time if it can replay them, and a caller that watches wants to see each.
template <class W>
class WatchedOperator final : public krylov::Operator<W> {
 public:
  explicit WatchedOperator(std::unique_ptr<krylov::Operator<W>> a) : a_(std::move(a)) {}

  [[nodiscard]] bool replayable() const override { return false; }
  [[nodiscard]] Partition const& shares() const override { return a_->shares(); }
  [[nodiscard]] Partition const& column_shares() const override { return a_->column_shares(); }
  [[nodiscard]] krylov::Operator<W> const* adjoint() const override { return a_->adjoint(); }
  void apply(ConstVector<W> const& x, Vector<W> const& y) const override { a_->apply(x, y); }
  [[nodiscard]] std::optional<dense::MagnitudeRange> magnitude_range() const override { return a_->magnitude_range(); }
  void add_magnitudes(dense::MagnitudeProduct const& product, ConstVector<double> const& x,
                      Vector<double> const& y) const override {
    a_->add_magnitudes(product, x, y);
  }

 private:
  std::unique_ptr<krylov::Operator<W>> a_;
};

template <class W>
W shift_of(app::Request const& request) {
  if constexpr (is_complex<W>) return {request.shift.real(), request.shift.imag()};
  return request.shift.real();
}

}  // namespace

template <class W>
OperatorSolver<W>::OperatorSolver(Call& call, app::Request const& request, krylov::System<W> system,
                                  Partition const& shares, Index columns)
    : call_(&call), request_(&request), plan_{request.method,           nullptr,          request.restart, request.damp,
                                              request.single_reduction, request.pipelined} {
  Context const& context = call.context;
  if (request.single || request.recycle > 0 || call.job.options().verify)
    throw InputError(
        "--precision single, --recycle and --verify take no function as the matrix, preconditioner or callback");
  Partition const unknowns = sparse::column_shares(shares, columns);
  bool const is_stored = !call.has_function("matrix");
  given_ = is_stored ? stored(system.matrix) : std::make_unique<FunctionOperator<W>>(call_, "matrix", shares, unknowns);
  if (call.has_function("iterate")) given_ = std::make_unique<WatchedOperator<W>>(std::move(given_));
  a_.emplace(context, *given_, shift_of<W>(request));
  Preconditioning const kind = request.preconditioner.value_or(Preconditioning::none);
  if (call.has_function("precond")) {
    preconditioner_ = std::make_unique<FunctionOperator<W>>(call_, "precond", unknowns, unknowns);
  } else if (kind != Preconditioning::none || system.preconditioner_matrix) {
    if (!system.preconditioner_matrix && is_stored && request.shift == 0.0)
      system.preconditioner_matrix = system.matrix;
    build_preconditioner(system, kind);
  }
  if (call.count("check") == 1 && preconditioner_ && !krylov::is_hermitian(context, *preconditioner_))
    throw InputError("the preconditioner is not symmetric (or, if complex, Hermitian)");
  plan_.preconditioner = preconditioner_.get();
  plan_.general_preconditioner =
      preconditioner_ && request.method == Method::automatic && !krylov::is_hermitian(context, *preconditioner_);
  solver_.emplace(context, *a_, plan_);
}

template <class W>
std::unique_ptr<krylov::Operator<W>> OperatorSolver<W>::stored(krylov::MatrixRows<W> const& matrix) const {
  if (auto const* const dense = std::get_if<krylov::DenseRows<W>>(&matrix))
    return std::make_unique<krylov::DenseOperator<W>>(call_->context, *dense);
  return std::make_unique<krylov::SparseOperator<W>>(call_->context, std::get<sparse::Rows<W>>(matrix));
}

template <class W>
void OperatorSolver<W>::build_preconditioner(krylov::System<W> const& system, Preconditioning kind) {
  Context const& context = call_->context;
  if (!system.preconditioner_matrix || kind == Preconditioning::none || kind == Preconditioning::automatic) {
    throw InputError(
        "where the matrix is a function, --precond is a function too, or names one to build from --precond-matrix");
  }
  auto const* const dense = std::get_if<krylov::DenseRows<W>>(&*system.preconditioner_matrix);
  sparse::Rows<W> rows =
      dense ? krylov::to_sparse(context, *dense) : std::get<sparse::Rows<W>>(*system.preconditioner_matrix);
  if (rows.shares.total() != a_->shares().total() || rows.columns != a_->column_shares().total())
    throw InputError("the preconditioner's matrix has another size than the system's");
  rows = sparse::reshared(context, rows, a_->shares());
  krylov::PreconditionerOptions chosen = request_->preconditioner_options;
  chosen.kind = kind_ = kind;
  if (krylov::solves_normal_equations(*a_, plan_)) {
    preconditioner_ = krylov::make_normal_preconditioner<W>(context, rows, plan_.damp, chosen);
    return;
  }
  if (rows.shares.total() != rows.columns) throw InputError("this method needs a square matrix");
  near_ = stored(rows);
  chosen.positive = chosen.symmetric = krylov::is_hermitian(context, *near_);
  preconditioner_ = krylov::make_preconditioner<W>(context, *near_, rows, chosen, system.hints);
}

template <class W>
krylov::SolveResult OperatorSolver<W>::solve(Vector<W> const& b, Vector<W> const& x, RunControl const& control) {
  Call& call = *call_;
  Index const every = call.count("every").value_or(1);
  Index shown = 0, told = 0, done = 0;
  auto const show = [&](Vector<W> const& iterate) {
    Array const copied = argument_from<W>(call, iterate, a_->column_shares());
    call.context.comm().agree([&] { call.invoke("iterate", {{"x", copied}}); });
    shown = done;
  };
  auto const tell_residuals = [&] {
    for (auto const history = solver_->residual_history();
         call.has_function("residual") && told + 1 < std::ssize(history);) {
      double norm = history[++told];
      Array const copied = new_host_array(Element::float64, {});
      *static_cast<double*>(copied.data) = norm;
      call.context.comm().agree([&] { call.invoke("residual", {{"norm", copied}}); });
    }
  };
  Vector<W> const iterate =
      allocate<W>("quadriga::python::iterate"_label, call.has_function("iterate") ? length(x) : 0);
  krylov::SolveOptions options = request_->solve;
  options.progress = [&](Index iterations, Index total) {
    done = iterations;
    if (control.progress) control.progress(iterations, total);
  };
  options.pause = [&] {
    tell_residuals();
    if (call.has_function("iterate") && done >= shown + every) {
      solver_->snapshot(iterate);
      show(iterate);
    }
    return control.pause();
  };
  krylov::SolveResult result = solver_->solve(b, x, options);
  tell_residuals();
  if (call.has_function("iterate") && done > shown) show(x);
  if (result.preconditioned) result.preconditioner = kind_;
  return result;
}

template <class W>
krylov::Solution<W> OperatorSolver<W>::run(Call& call, std::vector<Vector<W>> const& b,
                                           std::vector<Vector<W>> const& guesses, RunControl const& control) {
  call_ = &call;
  if (!solver_) solver_.emplace(call.context, *a_, plan_);
  krylov::Solution<W> solution;
  solution.finished = true;
  for (std::size_t k = 0; k < b.size() && solution.finished; ++k) {
    Vector<W> const& x = solution.x.emplace_back(
        zeros<W>(call.exec, "quadriga::krylov::x"_label, a_->column_shares().count(call.context.rank())));
    if (!guesses.empty()) copy(call.exec, x, guesses[k]);
    try {
      solution.results.push_back(solve(b[k], x, control));
    } catch (std::exception const&) {
      solver_.reset();  // It was left in the middle of an iteration.
      throw;
    }
    auto const history = solver_->residual_history();
    solution.histories.emplace_back(history.begin(), call.context.rank() == 0 ? history.end() : history.begin());
    solution.finished = solution.results.back().stop != krylov::Stop::interrupted;
  }
  return solution;
}

template class OperatorSolver<double>;
template class OperatorSolver<ComplexDouble>;

}  // namespace quadriga::python
