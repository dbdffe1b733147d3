#include "quadriga/core/krylov/system.hpp"

#include <algorithm>
#include <cmath>

#include "quadriga/core/krylov/driver/stored_solver.hpp"
#include "quadriga/core/runtime/checkpoint.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/reorder.hpp"

namespace quadriga::krylov {

template <class W>
class SystemSolver<W>::Implementation {
 public:
  virtual ~Implementation() = default;
  virtual SystemResult const& run(RunControl const& control) = 0;
  [[nodiscard]] virtual Solution<W> solution() const = 0;
  virtual void save(CheckpointWriter& writer) const = 0;
};

namespace {

/// W as a checkpoint stores it.
template <class W>
using Saved = std::conditional_t<is_complex<W>, std::complex<double>, double>;

/// The solves of a system in the precision of T.
template <class T>
class Solves final : public SystemSolver<Wide<T>>::Implementation {
 public:
  using W = Wide<T>;

  Solves(Context const& context, System<W>& system, SystemOptions const& options)
      : context_(context),
        options_(options.solve),
        b_(system.b),
        guesses_(system.guesses),
        columns_(std::visit([](auto const& rows) { return sparse::column_shares(rows.shares, rows.columns); },
                            system.matrix)),
        x_(b_.size()),
        positions_(b_.size()) {
    Index const own = columns_.count(context.rank());
    if (b_.empty()) throw InputError("a system needs a right-hand side");
    bool const guesses_fit = std::ranges::all_of(guesses_, [&](Vector<W> const& x) { return length(x) == own; });
    if (!context.comm().all(guesses_fit && (guesses_.empty() || guesses_.size() == b_.size()))) {
      throw InputError("give no guess or one for each right-hand side, split over the ranks as the columns are");
    }
    if (!set_up_reordered(system, options)) set_up(system.matrix, options);
    Index const columns = (reordering_ ? reordering_->shares() : columns_).count(context.rank());
    require_memory(context, {.device = double(x_.size() * sizeof(T)) * double(columns)}, "the solutions");
    for (Vector<T>& x : x_) x = allocate<T>("quadriga::krylov::x"_label, columns);
    result_.histories.resize(x_.size());
  }

  SystemResult const& run(RunControl const& control) override {
    result_.results.assign(x_.size(), {});
    if (!control.restore([&](CheckpointReader& reader) { restore(reader); })) start();
    result_.finished = false;
    for (std::size_t k = 0; k < x_.size(); ++k) {
      if (k > resumed_at_ && control.pause && control.pause()) return pause_at(k, control);
      if (k > resumed_at_ && save_is_due(control)) save_at(k, control);
      solve(k, control);
      if (result_.results[k].stop == Stop::interrupted) return pause_at(k, control);
    }
    auto const limited = std::ranges::find(result_.results, Stop::iteration_limit, &SolveResult::stop);
    current_ = limited == result_.results.end() ? x_.size() - 1 : limited - result_.results.begin();
    result_.finished = true;
    return result_;
  }

  [[nodiscard]] Solution<W> solution() const override { return {result_, widened()}; }

  void save(CheckpointWriter& writer) const override {
    std::vector<Index> numbers;
    Index iterations = 0;
    for (Position const& position : positions_) {
      numbers.insert(numbers.end(), {position.iterations, position.attempt, static_cast<Index>(position.method)});
      iterations += position.iterations;
    }
    write_columns(context_, writer, "x", widened());
    write_histories(writer, result_);
    writer.write_whole("positions", {std::ssize(positions_), 3}, numbers);
    writer.write_integer("system", static_cast<Index>(current_));
    writer.write_integer("iterations", iterations);
  }

 private:
  void set_up(MatrixRows<W>& matrix, SystemOptions const& options) {
    Index const entries = std::visit([](auto const& rows) { return length(rows.values); }, matrix);
    result_.most_entries_on_a_rank = context_.comm().all_reduce(entries, Reduce::max);
    stored_.emplace(context_, options, matrix);
  }

  /// A preconditioner's errors name rows, so after one this gives up, and the set-up is repeated in the caller's order.
  bool set_up_reordered(System<W>& system, SystemOptions const& options) {
    auto* const rows = std::get_if<sparse::Rows<W>>(&system.matrix);
    if (rows == nullptr || !options.reorder || options.preconditioner == Preconditioning::block_jacobi) return false;
    auto const fits = [&](Vector<W> const& b) { return length(b) == rows->shares.count(context_.rank()); };
    if (!context_.comm().all(std::ranges::all_of(b_, fits))) return false;  // The solver says so.
    std::optional<sparse::Reordering> found = sparse::find_reordering(context_, *rows);
    if (!found) return false;
    MatrixRows<W> matrix =
        found->to_new(options.preconditioner ? sparse::Rows<W>(*rows) : std::exchange(*rows, sparse::Rows<W>()));
    try {
      set_up(matrix, options);
    } catch (InputError const&) {
      if (!options.preconditioner) throw;
      return false;
    }
    *rows = sparse::Rows<W>();
    for (Vector<W>& b : b_) b = found->to_new(b);
    for (Vector<W>& guess : guesses_) guess = found->to_new(guess);
    reordering_ = std::move(found);
    result_.reordered = true;
    return true;
  }

  void start() {
    for (std::size_t k = 0; k < x_.size(); ++k) {
      guesses_.empty() ? zero(context_.exec(), x_[k]) : convert(context_.exec(), x_[k], guesses_[k]);
      positions_[k] = {};
    }
    resumed_at_ = 0;
  }

  void restore(CheckpointReader const& reader) {
    Exec const& exec = context_.exec();
    int const rank = context_.rank();
    Index const count = std::ssize(x_), own = columns_.count(rank);
    if (reader.size("x") != columns_.total() * count) reader.refuse("x");
    resumed_at_ = reader.read_count("system", count - 1);
    auto const numbers = reader.read<Index>("positions", 0, 3 * count);
    Index const residual_count = reader.size("residual_history").value_or(0);
    auto const residuals = reader.read<double>("residual_history", 0, rank == 0 ? residual_count : 0);
    auto const saved = reader.read<Saved<W>>("x", columns_.first(rank) * count, own * count);
    DenseRows<W> const table{columns_, count, allocate<W>("quadriga::krylov::saved_x"_label, own * count)};
    copy(exec, viewed_as<double>(table.values),
         std::span(reinterpret_cast<double const*>(saved.data()), parts<W> * saved.size()));
    for (Index k = 0; k < count; ++k) {
      positions_[k] = {numbers[3 * k], numbers[3 * k + 1], static_cast<Method>(numbers[3 * k + 2])};
      result_.histories[k].clear();
      for (Index i = k; i < std::ssize(residuals) && !std::isnan(residuals[i]); i += count) {
        result_.histories[k].push_back(residuals[i]);
      }
      Vector<W> column = column_of(context_, table, k);
      if (reordering_) column = reordering_->to_new(column);
      convert(exec, x_[k], column);
      exec.fence();
    }
  }

  void solve(std::size_t k, RunControl const& control) {
    Solver<T>& solver = stored_->solver();
    Position const from = positions_[k];
    std::size_t const kept = std::min<std::size_t>(result_.histories[k].size(), from.iterations);
    auto const record = [&](Position const& position) {
      positions_[k] = position;
      if (context_.rank() != 0) return;
      std::span<double const> const since = solver.residual_history();
      result_.histories[k].resize(kept);
      result_.histories[k].insert(result_.histories[k].end(), since.begin(), since.end());
    };
    // A save that is due takes a snapshot, because interrupting the solve would cost the method its Krylov space.
    auto const between_iterations = [&] {
      if (k < resumed_at_) return false;
      if (control.pause && control.pause()) return true;
      if (!save_is_due(control)) return false;
      Vector<T> snapshot = allocate<T>("quadriga::krylov::snapshot"_label, length(x_[k]));
      record(solver.snapshot(snapshot));
      std::swap(x_[k], snapshot);
      save_at(k, control);
      x_[k] = snapshot;
      return false;
    };
    SolveOptions options = options_;
    options.progress = control.progress;
    options.pause = control.pause || control.checkpoints ? Pause(std::cref(between_iterations)) : Pause();

    Vector<T> const x = x_[k];
    if (from.iterations == 0) {
      result_.results[k] = solver.solve(stored_->exact(), b_[k], x, options);
    } else {
      Vector<T> const guess = guesses_.empty() ? Vector<T>() : converted<T>(context_.exec(), guesses_[k]);
      result_.results[k] = solver.resume(stored_->exact(), b_[k], x, from, guess, options);
    }
    record(result_.results[k].position());
  }

  [[nodiscard]] static bool save_is_due(RunControl const& control) {
    return control.checkpoints != nullptr && control.checkpoints->save_is_due();
  }

  void save_at(std::size_t k, RunControl const& control) {
    current_ = k;
    if (control.checkpoints != nullptr) control.checkpoints->save([&](CheckpointWriter& writer) { save(writer); });
  }

  SystemResult const& pause_at(std::size_t k, RunControl const& control) {
    save_at(k, control);
    result_.results.resize(positions_[k].iterations > 0 ? k + 1 : k);
    return result_;
  }

  /// The solutions in double precision, and in the caller's order.
  [[nodiscard]] std::vector<Vector<W>> widened() const {
    std::vector<Vector<W>> wide;
    for (Vector<T> const& x : x_) {
      wide.push_back(converted<W>(context_.exec(), x));
      if (reordering_) wide.back() = reordering_->to_old(wide.back());
    }
    return wide;
  }

  Context const& context_;
  SolveOptions options_;
  std::vector<Vector<W>> b_, guesses_;
  Partition columns_;  ///< In the caller's order. The vectors here are in the new one, if there is a reordering.
  std::optional<sparse::Reordering> reordering_;
  std::vector<Vector<T>> x_;
  std::vector<Position> positions_;
  std::optional<detail::StoredSolver<T>> stored_;
  std::size_t resumed_at_ = 0;  ///< The solves before this one were finished, and are only checked again.
  std::size_t current_ = 0;     ///< Where a run that resumes from the present state continues.
  SystemResult result_;
};

}  // namespace

template <class W>
SystemSolver<W>::SystemSolver(Context const& context, System<W>&& system, SystemOptions const& options) {
  if (options.single) {
    implementation_ = std::make_unique<Solves<Narrow<W>>>(context, system, options);
  } else {
    implementation_ = std::make_unique<Solves<W>>(context, system, options);
  }
}

template <class W>
SystemSolver<W>::SystemSolver(SystemSolver&&) noexcept = default;

template <class W>
SystemSolver<W>::~SystemSolver() = default;

template <class W>
SystemResult const& SystemSolver<W>::run(RunControl const& control) {
  return implementation_->run(control);
}

template <class W>
Solution<W> SystemSolver<W>::solution() const {
  return implementation_->solution();
}

template <class W>
void SystemSolver<W>::save(CheckpointWriter& writer) const {
  implementation_->save(writer);
}

template <class W>
void write_columns(Context const& context, CheckpointWriter& writer, std::string const& name,
                   std::vector<Vector<W>> const& vectors) {
  Index const count = std::ssize(vectors), own = length(vectors.at(0));
  std::vector<W> table = count == 1 ? to_host(context.exec(), vectors[0]) : std::vector<W>(own * count);
  for (Index column = 0; column < count && count > 1; ++column) {
    std::vector<W> const part = to_host(context.exec(), vectors[column]);
    for (Index row = 0; row < own; ++row) table[row * count + column] = part[row];
  }
  Partition const rows = context.comm().partition(own);
  writer.write(name, count == 1 ? std::vector{rows.total()} : std::vector{rows.total(), count},
               rows.first(context.rank()) * count,
               std::span(reinterpret_cast<Saved<W> const*>(table.data()), table.size()));
}

void write_histories(CheckpointWriter& writer, SystemResult const& result) {
  Index const count = std::ssize(result.histories);
  Index longest = 0;
  for (std::vector<double> const& history : result.histories) longest = std::max<Index>(longest, std::ssize(history));
  longest = writer.comm().all_reduce(longest, Reduce::max);
  std::vector<double> table(writer.comm().rank() == 0 ? longest * count : 0, NAN);
  for (Index column = 0; column < count; ++column) {
    std::vector<double> const& history = result.histories[column];
    for (Index row = 0; row < std::ssize(history); ++row) table[row * count + column] = history[row];
  }
  writer.write_whole("residual_history", count == 1 ? std::vector{longest} : std::vector{longest, count}, table);
}

template class SystemSolver<double>;
template class SystemSolver<ComplexDouble>;
template void write_columns(Context const&, CheckpointWriter&, std::string const&, std::vector<Vector<double>> const&);
template void write_columns(Context const&, CheckpointWriter&, std::string const&,
                            std::vector<Vector<ComplexDouble>> const&);

}  // namespace quadriga::krylov
