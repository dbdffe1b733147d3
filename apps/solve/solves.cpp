#include "apps/solve/solves.hpp"

#include <algorithm>
#include <cmath>

#include "quadriga/core/comm/fingerprint.hpp"
#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::app {
namespace {

/// The method, tolerances and guess are no part of it: any iterate is a fair start, and residuals are recomputed.
template <class W>
Summary describe_systems(Context const& context, Request const& request, Systems<W> const& systems) {
  Fingerprint matrix(context), sides(context);
  if (auto const* const rows = std::get_if<sparse::Rows<W>>(&systems.matrix)) {
    matrix.add_lengths(rows->offsets);
    matrix.add(rows->indices);
  }
  Summary problem;
  std::visit(
      [&](auto const& rows) {
        matrix.add(viewed_as<double const>(rows.values));
        problem.set("rows", rows.shares.total()).set("columns", rows.columns);
      },
      systems.matrix);
  for (Vector<W> const& b : systems.b) sides.add(viewed_as<double const>(b));
  problem.set("the matrix's hash", matrix.text()).set("the right-hand side's hash", sides.text());
  problem.set("--shift", request.shift).set("--damp", request.damp);
  return problem;
}

}  // namespace

template <class T>
Solves<T>::Solves(Job& job, Request const& request, Systems<W> const& systems)
    : job_(job),
      request_(request),
      systems_(systems),
      checkpoints_(job, [this] { return describe_systems(job_.context(), request_, systems_); }),
      x_(systems.b.size()),
      positions_(x_.size()),
      solved_{std::vector<krylov::SolveResult>(x_.size()), std::vector<std::vector<double>>(x_.size())} {
  Context const& context = job.context();
  Partition const shares =
      std::visit([](auto const& rows) { return sparse::column_shares(rows.shares, rows.columns); }, systems.matrix);
  Index const own = shares.count(context.rank());
  job.setup([&] {
    checkpoints_.problem();  // While the matrix is still there.
    require_memory(context, {.device = double(x_.size() * sizeof(T)) * double(own)}, "the solutions");
    for (Vector<T>& x : x_) x = allocate<T>("quadriga::krylov::x"_label, own);
  });
  if (auto const earlier = checkpoints_.resume()) job.read([&] { restore(*earlier, shares); });
}

template <class T>
void Solves<T>::restore(io::Hdf5Object const& checkpoint, Partition const& shares) {
  Context const& context = job_.context();
  Index const count = std::ssize(x_);
  auto const table = io::read_vectors<W>(context, checkpoint.location(), "x", shares);
  context.comm().agree([&] {
    if (table.columns != count) io::refuse_as_damaged(checkpoint.location(), "x");
    resumed_at_ = io::saved_count(checkpoint, "system", count - 1);
    auto const numbers = checkpoint.dataset("positions").read<Index>(0, 3 * count);
    io::Hdf5Object const histories = checkpoint.dataset("residual_history");
    auto const residuals = histories.read<double>(0, context.rank() == 0 ? histories.size() : 0);
    for (Index k = 0; k < count; ++k) {
      positions_[k] = {numbers[3 * k], numbers[3 * k + 1], static_cast<krylov::Method>(numbers[3 * k + 2])};
      for (Index i = k; i < std::ssize(residuals) && !std::isnan(residuals[i]); i += count) {
        solved_.histories[k].push_back(residuals[i]);
      }
    }
  });
  for (Index k = 0; k < count; ++k) {
    convert(context.exec(), x_[k], krylov::column_of(context, table, k));
    context.exec().fence();
  }
}

template <class T>
bool Solves<T>::run(krylov::Solver<T>& solver, krylov::Operator<W> const& exact) {
  Exec const& exec = job_.context().exec();
  job_.compute([&] {
    for (std::size_t k = 0; k < x_.size() && !resumed_at_; ++k) {
      systems_.guesses.empty() ? zero(exec, x_[k]) : convert(exec, x_[k], systems_.guesses[k]);
      positions_[k] = {};
    }
    for (std::size_t k = 0; k < x_.size() && !checkpoints_.stopped(); ++k) {
      if (k > resumed_at_.value_or(0) && checkpoints_.due() && !save(k)) break;
      solve(k, solver, exact);
      if (solved_.results[k].stop == krylov::Stop::interrupted) save(k);
    }
  });
  if (checkpoints_.stopped()) return false;
  auto const limited = std::ranges::find(solved_.results, krylov::Stop::iteration_limit, &krylov::SolveResult::stop);
  if (limited == solved_.results.end() || !job_.options().checkpoints.named) return true;
  return save(limited - solved_.results.begin());  // So that a higher --max-iterations can go on.
}

template <class T>
void Solves<T>::solve(std::size_t k, krylov::Solver<T>& solver, krylov::Operator<W> const& exact) {
  Exec const& exec = job_.context().exec();
  krylov::Position const from = positions_[k];
  std::size_t const kept = std::min<std::size_t>(solved_.histories[k].size(), from.iterations);
  auto const record = [&](krylov::Position const& position) {
    positions_[k] = position;
    if (job_.context().rank() != 0) return;
    std::span<double const> const since = solver.residual_history();
    solved_.histories[k].resize(kept);
    solved_.histories[k].insert(solved_.histories[k].end(), since.begin(), since.end());
  };

  krylov::SolveOptions options = request_.solve;
  options.progress = job_.progress("expected iterations");
  options.pause = [&] {
    if (k < resumed_at_.value_or(0) || !checkpoints_.due()) return false;
    if (checkpoints_.stopping()) return true;
    Vector<T> snapshot = allocate<T>("quadriga::krylov::snapshot"_label, length(x_[k]));
    record(solver.snapshot(snapshot));
    std::swap(x_[k], snapshot);
    save(k);
    x_[k] = snapshot;
    return false;
  };

  Vector<T> const x = x_[k];
  if (from.iterations == 0) {
    solved_.results[k] = solver.solve(exact, systems_.b[k], x, options);
  } else {
    Vector<T> const guess = systems_.guesses.empty() ? Vector<T>() : converted<T>(exec, systems_.guesses[k]);
    solved_.results[k] = solver.resume(exact, systems_.b[k], x, from, guess, options);
  }
  record(solved_.results[k].position());
}

template <class T>
bool Solves<T>::save(std::size_t current) {
  Context const& context = job_.context();
  std::vector<Index> numbers;
  Index iterations = 0;
  for (krylov::Position const& position : positions_) {
    numbers.insert(numbers.end(), {position.iterations, position.attempt, static_cast<Index>(position.method)});
    iterations += position.iterations;
  }
  bool const goes_on = checkpoints_.save([&](io::ResultFile& file) {
    io::write_vectors(context, file, "x", solutions());
    write_histories(context.comm(), file, solved_);
    file.write_whole("positions", {std::ssize(positions_), 3}, numbers);
    file.set_integer("system", static_cast<Index>(current));
    file.set_integer("iterations", iterations);
  });
  if (!goes_on) solved_.results.resize(positions_[current].iterations > 0 ? current + 1 : current);
  return goes_on;
}

template <class T>
std::vector<Vector<Wide<T>>> Solves<T>::solutions() const {
  std::vector<Vector<W>> wide;
  for (Vector<T> const& x : x_) wide.push_back(converted<W>(job_.context().exec(), x));
  return wide;
}

#define QUADRIGA_INSTANTIATE(T) template class Solves<T>;
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::app
