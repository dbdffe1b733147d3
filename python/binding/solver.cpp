// The task "solver". The step "set_up" takes the options and the matrices "matrix" and "precond_matrix", and the arrays
// "coordinates", "near_null" and "fields". "update" takes those again, and "solve" the arrays "b" and "x0".
// "solve_once" is the first and the last together, and copies as little as it can.
#include "apps/common/checkpoints.hpp"
#include "apps/solve/load.hpp"
#include "apps/solve/report.hpp"
#include "python/binding/matrices.hpp"
#include "python/binding/operator_solver.hpp"
#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/sparse/balance.hpp"

namespace quadriga::python {
namespace {

class AnySystem {
 public:
  virtual ~AnySystem() = default;

  /// For the first time, or again with other matrices.
  virtual void set_up(Call& call, Use use) = 0;
  virtual void solve(Call& call, bool has_vectors) = 0;
};

template <class W>
class TypedSystem final : public AnySystem {
 public:
  explicit TypedSystem(app::Request const& request) : request_(request) {}

  void set_up(Call& call, Use use) override {
    krylov::System<W> system = call.job.read([&] { return load(call, use); });
    kept_ = call.job.options().verify ? system : krylov::System<W>();
    call.job.setup([&] {
      if (!call.arguments.functions.empty()) {
        vectors_ = {{}, system.b, system.guesses};
        functions_.reset();
        functions_.emplace(call, request_, std::move(system), shares_, columns_);
      } else if (stored_) {
        stored_->update(std::move(system));
      } else {
        stored_.emplace(call.context, std::move(system), request_);
      }
    });
  }

  void solve(Call& call, bool has_vectors) override {
    if (!stored_ && !functions_) throw InputError("the last update failed, and so the solver has no matrix");
    call.may_abandon = false;
    if (!has_vectors) {
      call.job.read([&] { load_vectors(call, vectors_); });
      if (call.job.options().verify) kept_.b = vectors_.b;
      if (stored_) stored_->replace_vectors(std::move(vectors_.b), std::move(vectors_.guesses));
    }
    app::Checkpoints checkpoints(call.job, {});
    RunControl const control = checkpoints.control("expected iterations");
    krylov::Solution<W> solution;
    call.job.compute([&] {
      if (stored_) stored_->run(control);
      solution = stored_ ? stored_->solution() : functions_->run(call, vectors_.b, vectors_.guesses, control);
    });
    if (!solution.finished) return;
    call.job.summary().set("rows", shares_.total()).set("columns", columns_);
    if (entries_) call.job.summary().set("entries", *entries_);
    app::report(call.job, request_, solution);
    if (call.has_function("precond") && solution.results[0].preconditioned)
      call.job.summary().set("precond", "function");
    call.job.verify([&] { return krylov::verify(call.context, kept_, request_, solution); });
    call.answer.arrays["x"] = solutions(call, solution.x);
    krylov::write_histories(call.datasets(), solution);
  }

 private:
  std::optional<krylov::MatrixRows<W>> matrix(Call& call, std::string const& name, std::string const& file, Use use) {
    if (has_matrix(call, name)) return matrix_of<W>(call, name, use);
    return file.empty() ? std::nullopt : std::optional(app::load_matrix<W>(call.job, file));
  }

  krylov::System<W> load(Call& call, Use use) {
    krylov::System<W> system;
    std::optional<krylov::MatrixRows<W>> given = matrix(call, "matrix", request_.matrix, use);
    Partition shares;
    Index columns = 0;
    if (given) {
      system.matrix = std::move(*given);
      auto* const sparse_rows = std::get_if<sparse::Rows<W>>(&system.matrix);
      if (sparse_rows != nullptr && call.splits()) {
        *sparse_rows = stored_ && sparse_rows->shares.total() == shares_.total()
                           ? sparse::reshared(call.context, *sparse_rows, shares_)
                           : sparse::balanced(call.context, *sparse_rows);
      }
      std::visit(
          [&](auto const& rows) {
            shares = rows.shares;
            columns = rows.columns;
            entries_ = call.context.comm().all_reduce(length(rows.values), Reduce::sum);
          },
          system.matrix);
    } else {
      shares = shares_of_rows(call, call.count("matrix.rows").value());
      columns = call.count("matrix.columns").value_or(shares.total());
      if (!call.context.comm().all(columns == call.context.comm().all_reduce(columns, Reduce::max)))
        throw InputError("matrix: the ranks differ in its columns, which are those of the whole matrix");
    }
    if (shares.total() == 0 || columns == 0) throw InputError("matrix: has no rows, or no columns");
    if (stored_ && (shares != shares_ || columns != columns_))
      throw InputError("the new matrix must have the size of the first, and be split over the ranks as that was");
    shares_ = shares;
    columns_ = columns;
    system.preconditioner_matrix = matrix(call, "precond_matrix", request_.preconditioner_matrix, use);
    load_hints(call, system.hints);
    load_vectors(call, system);
    return system;
  }

  static std::vector<Vector<W>> columns_of(Call& call, std::string const& name, Partition const& shares, Use use) {
    if (call.find(name) == nullptr) return {};
    krylov::DenseRows<W> const table = own_rows<W>(call, name, shares, use);
    if (table.columns == 1) return {table.values};
    std::vector<Vector<W>> columns;
    for (Index k = 0; k < table.columns; ++k) columns.push_back(krylov::column_of(call.context, table, k));
    call.exec.fence();
    return columns;
  }

  void load_hints(Call& call, krylov::Hints<W>& hints) const {
    hints.near_null = columns_of(call, "near_null", shares_, Use::kept);
    if (Array const* const nodes = call.find("coordinates"))
      hints.coordinates = own_rows<double>(call, "coordinates", shares_of_rows(call, nodes->shape.at(0)), Use::kept);
    Array const* const fields = call.find("fields");
    if (fields == nullptr) return;
    Index const first = call.splits() ? shares_.first(call.context.rank()) : 0,
                own = shares_.count(call.context.rank());
    if (call.context.comm().any(fields->size() != (call.splits() ? shares_.total() : own)))
      throw InputError("fields: needs a whole number for each row");
    hints.fields = to_vector<Index>(call.exec, *fields, {first, first + own}, Use::kept);
  }

  /// The solver refers to them after the call, but never reads them again.
  void load_vectors(Call& call, krylov::System<W>& system) const {
    system.b = call.find("b") != nullptr
                   ? columns_of(call, "b", shares_, Use::lent)
                   : std::vector{converted<W>(call.exec, krylov::constant(call.context, shares_, 1))};
    if (system.b.empty()) throw InputError("b: has no columns");
    system.guesses = columns_of(call, "x0", sparse::column_shares(shares_, columns_), Use::lent);
    if (system.guesses.size() == 1) system.guesses.assign(system.b.size(), Vector<W>(system.guesses.front()));
    if (!system.guesses.empty() && system.guesses.size() != system.b.size())
      throw InputError("x0: give one guess, or one for each right-hand side");
  }

  /// With a row for each, if there are several.
  static Array solutions(Call& call, std::vector<Vector<W>> const& x) {
    if (x.size() == 1) return to_result(call, x[0]);
    Partition const parts = call.context.comm().partition(length(x[0]));
    Index const size = call.splits() ? parts.total() : length(x[0]),
                first = call.splits() ? parts.first(call.context.rank()) : 0;
    Array all = new_result(call, element_for<W>(), {std::ssize(x), size});
    if (call.splits()) clear(call.exec, all);
    for (Index k = 0; k < std::ssize(x); ++k) copy_into(call.exec, all, k * size + first, x[k]);
    if (call.splits()) merge_ranks(call.context, all);
    return all;
  }

  app::Request const& request_;
  Partition shares_;
  Index columns_ = 0;
  std::optional<Index> entries_;
  krylov::System<W> kept_, vectors_;  ///< To be verified; and the right-hand sides and guesses of the next run.
  std::optional<krylov::SystemSolver<W>> stored_;
  std::optional<OperatorSolver<W>> functions_;
};

class SolverTask final : public Task {
 public:
  std::vector<std::string> define(std::string const& step, app::Options& options) override {
    if (step != "set_up" && step != "solve_once") return {"seed", "verify"};
    app::define_request(options, request_);
    return {"rhs", "x0", "coordinates", "near-null", "fields", "save-matrix"};
  }

  void run(std::string const& step, Call& call) override {
    bool const once = step == "solve_once";
    if (once || step == "set_up") system_ = make_system(call);
    if (!system_) throw InputError("the solver has no matrix");
    if (step != "solve") system_->set_up(call, once ? Use::lent : Use::kept);
    if (once || step == "solve") system_->solve(call, once);
    if (once) system_.reset();
  }

 private:
  [[nodiscard]] std::unique_ptr<AnySystem> make_system(Call& call) const {
    bool const is_given_complex = std::ranges::any_of(
        call.arguments.arrays, [](auto const& named) { return named.second.element == Element::complex128; });
    if (app::is_complex_request(call.context, request_) ||
        call.context.comm().any(is_given_complex || call.count("complex") == 1))
      return std::make_unique<TypedSystem<ComplexDouble>>(request_);
    return std::make_unique<TypedSystem<double>>(request_);
  }

  app::Request request_;
  std::unique_ptr<AnySystem> system_;
};

}  // namespace

std::shared_ptr<Task> make_solver() { return std::make_shared<SolverTask>(); }

}  // namespace quadriga::python
