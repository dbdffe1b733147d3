// Sets up the operators and the solver for a request, and solves its systems.
#include "apps/common/job.hpp"
#include "apps/solve/load.hpp"
#include "apps/solve/solves.hpp"
#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/krylov/preconditioner.hpp"
#include "quadriga/core/krylov/verify/verify.hpp"
#include "quadriga/core/sparse/algebra.hpp"

namespace quadriga::app {
namespace {

using krylov::Method;
using krylov::Operator;

/// All that solving in the precision of T needs.
template <class T>
class Setup {
 public:
  using W = Wide<T>;

  /// Releases `matrix` as it goes.
  Setup(Context const& context, Request const& request, io::MatrixRowsOf<W>& matrix) {
    std::optional<sparse::Rows<W>> rows;
    if (request.precond) rows = sparse_rows(context, matrix);
    std::visit([&](auto& own) { lay_out(context, own); }, matrix);
    exact_.emplace(context, *stored_, W(request.shift));
    if constexpr (std::is_same_v<T, W>) {
      a_.emplace(context, *stored_, T(request.shift));
    } else {
      a_.emplace(context, *rounded_, T(RealOf<T>(request.shift)));
    }

    krylov::SolverOptions<T> options{request.method, nullptr, request.restart, request.damp, request.single_reduction};
    if (rows) {
      if (request.shift != 0) rows = sparse::shifted(context, *rows, W(request.shift));
      preconditioner_ = precondition(context, request, *rows, krylov::solves_normal_equations(*a_, options));
      options.preconditioner = preconditioner_.get();
      rows.reset();
    }
    solver_.emplace(context, *a_, options);
  }

  [[nodiscard]] Operator<W> const& exact() const { return *exact_; }
  [[nodiscard]] krylov::Solver<T>& solver() { return *solver_; }

 private:
  static sparse::Rows<W> sparse_rows(Context const& context, io::MatrixRowsOf<W> const& matrix) {
    auto const* const dense = std::get_if<krylov::DenseRows<W>>(&matrix);
    return dense ? krylov::to_sparse(context, *dense) : std::get<sparse::Rows<W>>(matrix);
  }

  void lay_out(Context const& context, sparse::Rows<W>& rows) {
    if (!std::is_same_v<T, W>) krylov::require_single_range(context, viewed_as<double const>(rows.values));
    auto stored = std::make_unique<krylov::SparseOperator<W>>(context, std::move(rows));
    if constexpr (!std::is_same_v<T, W>) {
      rounded_ = std::make_unique<krylov::SparseOperator<T>>(sparse::Matrix<T>(stored->matrix()));
    }
    stored_ = std::move(stored);
  }

  void lay_out(Context const& context, krylov::DenseRows<W> const& rows) {
    stored_ = std::make_unique<krylov::DenseOperator<W>>(context, rows);
    if constexpr (!std::is_same_v<T, W>) {
      krylov::require_single_range(context, viewed_as<double const>(rows.values));
      rounded_ = std::make_unique<krylov::DenseOperator<T>>(
          context, krylov::DenseRows<T>{rows.shares, rows.columns, converted<T>(context.exec(), rows.values)});
    }
  }

  std::unique_ptr<Operator<T>> precondition(Context const& context, Request const& request, sparse::Rows<W> const& rows,
                                            bool normal) const {
    krylov::PreconditionerOptions options = request.precond_options;
    options.kind = *request.precond;
    if (normal) return krylov::make_normal_preconditioner<T>(context, rows, request.damp, options);
    options.positive = request.method == Method::minres || request.method == Method::minres_qlp ||
                       (request.method == Method::automatic && krylov::is_hermitian(context, *a_));
    return krylov::make_preconditioner<T>(context, *a_, rows, options);
  }

  std::unique_ptr<Operator<W>> stored_;
  std::unique_ptr<Operator<T>> rounded_, preconditioner_;
  std::optional<krylov::ShiftedOperator<W>> exact_;
  std::optional<krylov::ShiftedOperator<T>> a_;
  std::optional<krylov::Solver<T>> solver_;
};

template <class T>
void solve_in(Job& job, Request const& request) {
  using W = Wide<T>;
  Context const& context = job.context();
  Systems<W> systems = load<W>(job, request);
  io::MatrixRowsOf<W> const kept = job.options().verify ? systems.matrix : io::MatrixRowsOf<W>();
  Solves<T> solves(job, request, systems);
  std::optional<Setup<T>> setup;
  blaming(request.matrix, [&] { job.setup([&] { setup.emplace(context, request, systems.matrix); }); });
  bool const finished = solves.run(setup->solver(), setup->exact());
  setup.reset();

  Solved const& solved = solves.solved();
  report(job, request, solved, finished);
  if (finished) {
    std::vector<Vector<W>> const solutions = solves.solutions();
    job.verify([&] {
      bool all = true;
      for (std::size_t k = 0; k < solutions.size(); ++k) {
        krylov::ClaimOf<W> const claim{systems.b[k],      solutions[k], request.shift, request.solve,
                                       solved.results[k], request.damp, request.single};
        all &= std::visit([&](auto const& rows) { return krylov::verify(context, rows, claim); }, kept);
      }
      return all;
    });
    job.write([&](io::ResultFile& file) {
      io::write_vectors(context, file, "x", solutions);
      write_report(context.comm(), file, solved);
    });
  }
  job.plot([&] { return convergence_chart(request, solved); });
}

}  // namespace

void solve(Job& job, Request const& request) {
  if (job.read([&] { return is_complex_request(job.context(), request); })) {
    request.single ? solve_in<ComplexSingle>(job, request) : solve_in<ComplexDouble>(job, request);
  } else {
    request.single ? solve_in<float>(job, request) : solve_in<double>(job, request);
  }
}

}  // namespace quadriga::app
