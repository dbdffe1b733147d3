// Applies incomplete LU factors on the device. The rows of a triangle are sorted into levels, each of which needs only
// those before it. A wide level is one launch, and a run of narrow ones is one launch of one team.
//
// Kokkos Kernels' sptrsv does not serve: in 3.4 it takes no execution space and waits for the device, so that an
// iteration could not be replayed.
#include <numeric>

#include "quadriga/core/krylov/preconditioners/incomplete_lu.hpp"
#include "quadriga/core/krylov/preconditioners/makers.hpp"

namespace quadriga::krylov::detail {
namespace {

struct Schedule {
  std::vector<std::int32_t> order;  ///< The rows, level by level.
  std::vector<Index> starts;        ///< Of each level in `order`, and then its length.
};

/// With `one_thread`, the rows stay in the order of substitution, which suits the cache, as one level.
Schedule schedule_levels(std::vector<Index> const& offsets, std::vector<std::int32_t> const& columns, bool upper,
                         bool one_thread) {
  Index const size = std::ssize(offsets) - 1;
  auto const row_at = [&](Index step) { return std::int32_t(upper ? size - 1 - step : step); };
  std::vector<std::int32_t> level(size);
  Schedule schedule{std::vector<std::int32_t>(size), {0, 0}};
  for (Index step = 0; step < size; ++step) {
    std::int32_t const row = row_at(step);
    for (Index k = offsets[row]; !one_thread && k < offsets[row + 1]; ++k) {
      level[row] = std::max(level[row], level[columns[k]] + 1);
    }
    if (level[row] + 2 > std::ssize(schedule.starts)) schedule.starts.push_back(0);
    ++schedule.starts[level[row] + 1];
  }
  std::partial_sum(schedule.starts.begin(), schedule.starts.end(), schedule.starts.begin());
  std::vector<Index> next = schedule.starts;
  for (Index step = 0; step < size; ++step) schedule.order[next[level[row_at(step)]]++] = row_at(step);
  return schedule;
}

/// A triangle with its rows in the order of their levels, and one substitution with it.
template <class T>
struct Substitution {
  static constexpr int threads = team_size(512);

  Vector<std::int32_t> order, columns;
  Vector<Index> starts, offsets;
  Vector<T> values, inverse_diagonal;
  T const* x = nullptr;
  T* y = nullptr;
  Index first = 0, end = 0;  ///< For a team, levels. Otherwise `first` is the place of row 0 of the launch.

  KOKKOS_INLINE_FUNCTION void substitute(Index place) const {
    Wide<T> sum = x[order(place)];
    for (Index k = offsets(place); k < offsets(place + 1); ++k) sum -= Wide<T>(values(k)) * Wide<T>(y[columns(k)]);
    y[order(place)] = T(length(inverse_diagonal) > 0 ? sum * Wide<T>(inverse_diagonal(place)) : sum);
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { substitute(first + i); }

  KOKKOS_INLINE_FUNCTION void operator()(Team const& team) const {
    for (Index level = first; level < end; ++level) {
      for (Index place = starts(level) + team.team_rank(); place < starts(level + 1); place += threads)
        substitute(place);
      team.team_barrier();
    }
  }
};

template <class T>
class TriangularSolver {
 public:
  TriangularSolver(Exec const& exec, Triangle<Wide<T>> const& triangle, bool upper)
      : one_thread_(exec.concurrency() == 1) {
    Schedule schedule = schedule_levels(triangle.offsets, triangle.columns, upper, one_thread_);
    Triangle<T> sorted;
    sorted.columns.reserve(triangle.columns.size());
    sorted.values.reserve(triangle.columns.size());
    for (std::int32_t const row : schedule.order) {
      for (Index k = triangle.offsets[row]; k < triangle.offsets[row + 1]; ++k) {
        sorted.columns.push_back(triangle.columns[k]);
        sorted.values.push_back(T(triangle.values[k]));
      }
      sorted.offsets.push_back(std::ssize(sorted.columns));
      if (upper) sorted.inverse_diagonal.push_back(T(triangle.inverse_diagonal[row]));
    }
    auto const& label = "quadriga::krylov::triangle"_label;
    kernel_ = {to_device(exec, label, schedule.order),  to_device(exec, label, sorted.columns),
               to_device(exec, label, schedule.starts), to_device(exec, label, sorted.offsets),
               to_device(exec, label, sorted.values),   to_device(exec, label, sorted.inverse_diagonal)};
    starts_ = std::move(schedule.starts);
  }

  /// x may be y.
  void solve(Exec const& exec, T const* x, T* y) const {
    Index const levels = std::ssize(starts_) - 1;
    auto const is_wide = [&](Index level) { return !one_thread_ && starts_[level + 1] - starts_[level] > 512; };
    Substitution<T> kernel = kernel_;
    kernel.x = x;
    kernel.y = y;
    for (Index level = 0; level < levels;) {
      if (is_wide(level)) {
        kernel.first = starts_[level++];
        Kokkos::parallel_for("quadriga::krylov::substitute_level"_label, range(exec, starts_[level] - kernel.first),
                             kernel);
        continue;
      }
      kernel.first = level;
      while (level < levels && !is_wide(level)) ++level;
      kernel.end = level;
      Kokkos::parallel_for("quadriga::krylov::substitute_levels"_label,
                           teams<Kokkos::LaunchBounds<512>>(exec, 1, kernel.threads), kernel);
    }
  }

 private:
  bool one_thread_;
  std::vector<Index> starts_;
  Substitution<T> kernel_;
};

template <class T>
class Ilu final : public Preconditioner<T> {
 public:
  Ilu(Context const& context, Partition const& shares, LuFactors<Wide<T>> const& factors)
      : Preconditioner<T>(context, shares),
        lower_(context.exec(), factors.lower, false),
        upper_(context.exec(), factors.upper, true) {}

  void apply(ConstVector<T> const& x, Vector<T> const& y) const override {
    lower_.solve(this->exec(), x.data(), y.data());
    upper_.solve(this->exec(), y.data(), y.data());
  }

 private:
  TriangularSolver<T> lower_, upper_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<Operator<T>> make_ilu(Context const& context, sparse::Rows<Wide<T>> const& rows, Index level) {
  return context.comm().agree([&]() -> std::unique_ptr<Operator<T>> {
    return std::make_unique<Ilu<T>>(context, rows.shares, incomplete_lu(context, rows, level));
  });
}

#define QUADRIGA_INSTANTIATE(T) \
  template std::unique_ptr<Operator<T>> make_ilu<T>(Context const&, sparse::Rows<Wide<T>> const&, Index);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::krylov::detail
