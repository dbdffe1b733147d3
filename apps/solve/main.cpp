#include <fmt/format.h>

#include "apps/common/job.hpp"
#include "apps/common/program.hpp"
#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/krylov/verify.hpp"
#include "quadriga/io/krylov/system.hpp"

namespace quadriga::app {
namespace {

using krylov::Method;
using krylov::Stop;

io::MatrixRows load_matrix(Job& job, std::string const& name) {
  if (!name.starts_with("gen:")) return io::read_matrix(job.context(), io::Location::parse(name));
  std::vector<std::string> const parts = split(name, ':');
  Index size = 0;
  try {
    if (parts.size() != 3 || (parts[1] != "poisson3d" && parts[1] != "dense-symmetric")) {
      throw InputError("the generators are gen:poisson3d:N and gen:dense-symmetric:N");
    }
    size = to_integer(parts[2], {.least = 1});
  } catch (InputError const& error) {
    throw InputError(name + ": " + error.what());
  }
  if (parts[1] == "poisson3d") return krylov::poisson3d(job.context(), size);
  return krylov::dense_symmetric(job.context(), size, job.options().seed);
}

std::unique_ptr<krylov::Operator<double>> make_operator(Context const& context, io::MatrixRows const& rows) {
  if (auto const* const dense = std::get_if<krylov::DenseRows<double>>(&rows)) {
    return std::make_unique<krylov::DenseOperator<double>>(context, *dense);
  }
  return std::make_unique<krylov::SparseOperator<double>>(context, std::get<sparse::Rows<double>>(rows));
}

char const* name_of(Method method) { return method == Method::cg ? "cg" : "minres-qlp"; }

char const* name_of(Stop stop) {
  constexpr std::array names{"converged", "least_squares", "iteration_limit", "stagnation", "breakdown"};
  return names.at(static_cast<std::size_t>(stop));
}

void report_stop(Job& job, krylov::SolveResult const& result) {
  std::string const reached =
      fmt::format("the relative residual is {:.3g} after {} iterations", result.relative_residual, result.iterations);
  switch (result.stop) {
    case Stop::least_squares:
      job.note("the matrix is singular and b is not in its range, so x is the least-squares solution");
      [[fallthrough]];
    case Stop::converged:
      return job.succeed(name_of(result.stop));
    case Stop::iteration_limit:
      return job.miss(name_of(result.stop), reached + "; raise --max-iterations, or go on from the result with --x0");
    case Stop::stagnation:
      return job.miss(name_of(result.stop), reached + ", and rounding keeps it there; raise --rtol");
    case Stop::breakdown:
      return job.miss(
          name_of(result.stop),
          reached + (result.method == Method::cg ? ", and the matrix is indefinite or singular; use --method minres-qlp"
                                                 : ", and the solution overflows; scale the system"));
  }
}

class Solve final : public Command {
 public:
  [[nodiscard]] CommandHelp help() const override {
    return {"", "Solves a symmetric linear system, dense or sparse, with a Krylov method.",
            "gen:poisson3d:64 --method cg --rtol 1e-10 -o x.h5"};
  }

  void define(Options& options) override {
    options.required("matrix", matrix_, "Matrix Market, FILE.h5[:/path], gen:poisson3d:N or gen:dense-symmetric:N");
    options.text("--rhs", "FILE", rhs_, "The right-hand side b: Matrix Market, text or HDF5. By default, ones");
    options.text("--x0", "FILE", guess_, "The starting guess. By default, zeros");
    options.choice("--method", method_,
                   {{"auto", Method::automatic}, {"cg", Method::cg}, {"minres-qlp", Method::minres_qlp}},
                   "auto tries cg, and moves to minres-qlp if the matrix is indefinite or singular");
    options.real("--rtol", solve_.rtol, {.least = 0}, "Stop once |b - Ax| <= atol + rtol |b|");
    options.real("--atol", solve_.atol, {.least = 0}, "See --rtol");
    options.real("--ls-tol", solve_.ls_tol, {0, 1e-2}, "A unit vector z is a null vector if |Az| <= ls-tol |A|");
    options.integer("--max-iterations", solve_.max_iterations, {.least = 0},
                    "By default 10 a row, and at least 100000");
    options.real("--shift", shift_, {}, "Solve (A - shift I) x = b");
    options.choice("--precond", preconditioned_, {{"none", false}}, "The preconditioner");
    options.choice("--precision", single_, {{"double", false}}, "The working precision");
  }

  [[nodiscard]] std::vector<std::string> inputs() const override { return {matrix_, rhs_}; }

  void run(Job& job) override {
    Context const& context = job.context();
    io::MatrixRows rows = job.read([&] { return load_matrix(job, matrix_); });
    auto const matrix = set_up(job, [&] { return make_operator(context, rows); });
    if (!job.options().verify) rows = {};
    Partition const& shares = matrix->shares();
    Vector<double> const b = job.read([&] {
      return rhs_.empty() ? krylov::constant(context, shares, 1)
                          : io::read_vector(context, io::Location::parse(rhs_), "b", shares.total());
    });
    Vector<double> const guess = job.read([&] {
      return guess_.empty() ? Vector<double>()
                            : io::read_vector(context, io::Location::parse(guess_), "x", shares.total());
    });
    krylov::ShiftedOperator<double> const a(context, *matrix, shift_);
    krylov::Solver<double> solver = set_up(job, [&] { return krylov::Solver<double>(context, a, method_); });
    Vector<double> const x = job.setup([&] { return krylov::constant(context, shares, 0); });

    solve_.progress = job.progress("expected iterations");
    krylov::SolveResult result;
    job.compute([&] {
      guess_.empty() ? zero(context.exec(), x) : copy(context.exec(), x, guess);
      result = solver.solve(b, x, solve_);
    });

    report(job, shares.total(), result);
    job.verify([&] {
      return std::visit(
          [&](auto const& own) {
            return krylov::verify(context, own, {b, x, shift_, solve_, result});
          },
          rows);
    });
    job.write([&](io::ResultFile& file) {
      std::span<double const> const history = solver.residual_history();
      file.write_shares("x", to_host(context.exec(), x));
      file.write_whole<double>("residual_history", {std::ssize(history)}, {history.begin(), history.end()});
      file.set_text("status", name_of(result.stop));
      file.set_text("method", name_of(result.method));
      file.set_integer("iterations", result.iterations);
      file.set_real("residual_norm", result.residual_norm);
    });
  }

 private:
  /// A set-up stage whose complaints are about the matrix.
  template <class Work>
  std::invoke_result_t<Work> set_up(Job& job, Work const& work) const {
    try {
      return job.setup(work);
    } catch (InputError const& error) {
      throw InputError(matrix_ + ": " + error.what());
    }
  }

  void report(Job& job, Index rows, krylov::SolveResult const& result) const {
    if (method_ == Method::automatic) {
      job.note(result.method == Method::cg ? "chose cg: the matrix is symmetric, and showed no sign of being indefinite"
                                           : "chose minres-qlp: cg found the matrix indefinite or singular");
    }
    report_stop(job, result);
    job.summary()
        .set("rows", rows)
        .set("method", name_of(result.method))
        .set("iterations", result.iterations)
        .set("residual_norm", result.residual_norm)
        .set("relative_residual", result.relative_residual)
        .set("normal_residual", result.normal_residual)
        .set("solution_norm", result.solution_norm)
        .set("matrix_norm", result.matrix_norm);
  }

  std::string matrix_, rhs_, guess_;
  Method method_ = Method::automatic;
  krylov::SolveOptions solve_;
  double shift_ = 0;
  bool preconditioned_ = false, single_ = false;
};

}  // namespace
}  // namespace quadriga::app

int main(int argc, char** argv) {
  quadriga::app::Program program{"quadriga-solve", "Krylov solvers.", {}};
  program.commands.push_back(std::make_unique<quadriga::app::Solve>());
  return quadriga::app::run(program, argc, argv);
}
