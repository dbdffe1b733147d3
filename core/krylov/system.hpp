// From a stored matrix and its right-hand sides to the solutions, as quadriga-solve does it.
// W is double or ComplexDouble. All is collective.
#pragma once

#include <variant>

#include "quadriga/core/krylov/method.hpp"
#include "quadriga/core/krylov/operator.hpp"

namespace quadriga::krylov {

template <class W>
using MatrixRows = std::variant<sparse::Rows<W>, DenseRows<W>>;

/// This rank's parts. A right-hand side is split over the ranks as the rows are, and a guess as the columns are.
template <class W>
struct System {
  MatrixRows<W> matrix;
  std::vector<Vector<W>> b;
  std::vector<Vector<W>> guesses = {};  ///< One for each b, or none for zeros.
};

template <class W>
struct Solution : SystemResult {
  std::vector<Vector<W>> x;  ///< One for each b.
};

/// Makes the operators, the preconditioner and a Solver, and solves for one right-hand side after another.
template <class W>
class SystemSolver {
 public:
  /// Releases a sparse matrix's rows once it has laid them out, and refers to none of `system` afterwards. Throws
  /// InputError on every rank if the matrix does not suit the options.
  SystemSolver(Context const& context, System<W>&& system, SystemOptions const& options = {});
  SystemSolver(SystemSolver&&) noexcept;
  ~SystemSolver();

  /// The result is valid until the next run. Progress is in the iterations of each solve. A resumed run may have other
  /// options and another number of ranks; it checks the finished solutions again, and its method starts a new cycle.
  SystemResult const& run(RunControl const& control = {});

  /// The last run's result with its solutions. They may share their memory with the solver.
  [[nodiscard]] Solution<W> solution() const;

  /// The state after a run, such as one that reached the iteration limit. A resumed run continues at the first solve
  /// that was paused or reached that limit.
  void save(CheckpointWriter& writer) const;

  class Implementation;

 private:
  std::unique_ptr<Implementation> implementation_;
};

/// All of that in one call.
template <class W>
[[nodiscard]] Solution<W> solve(Context const& context, System<W> system, SystemOptions const& options = {},
                                RunControl const& control = {}) {
  SystemSolver<W> solver(context, std::move(system), options);
  solver.run(control);
  return solver.solution();
}

/// Whether each x of a finished run is what its result says, by the checks of verify/verify.hpp.
template <class W>
[[nodiscard]] bool verify(Context const& context, System<W> const& system, SystemOptions const& options,
                          Solution<W> const& solution);

/// Writes distributed vectors as the columns of an array, which has one axis if there is one vector.
template <class W>
void write_columns(Context const& context, CheckpointWriter& writer, std::string const& name,
                   std::vector<Vector<W>> const& vectors);

/// Writes the array "residual_history" in the same way, with NaN past the end of a shorter history.
void write_histories(CheckpointWriter& writer, SystemResult const& result);

}  // namespace quadriga::krylov
