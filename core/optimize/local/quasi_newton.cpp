// Local refinement of any objective: projected limited-memory BFGS, for many points at once.
//
// The objective only scores batches. So a step scores all the central differences in one batch, unless the objective
// has a gradient, and then several lengths of the step in another. Moves are judged by fitness, so a feasible point
// stays feasible. The host only keeps the list of the points that are still moving.
#include <limits>
#include <numeric>

#include "quadriga/core/optimize/local/lbfgs.hpp"
#include "quadriga/core/optimize/local/relaxer.hpp"
#include "quadriga/core/optimize/methods/draws.hpp"

namespace quadriga::optimize::detail {
namespace {

constexpr int most_pairs = 32, step_lengths = 8;
/// Numbers in the workspace of a group of points, and in a batch of probes.
constexpr Index workspace_numbers = Index{1} << 23;

KOKKOS_INLINE_FUNCTION double step_length(int which) {
  constexpr double lengths[step_lengths] = {1, 0.5, 2, 0.125, 8, 0.02, 2e-3, 1e-4};
  return lengths[which];
}

struct Descent {
  Fitness fitness;
  double value;
  double fineness;  ///< Of the differences. It shrinks at each failure.
  int failures;     ///< In a row.
  bool moved;
  Curvature<most_pairs> curvature;
};

/// A group of points on the device. Its vectors are in the units that it had when its curvature was last forgotten.
template <class T>
struct Group {
  Points<T> points;  ///< Where each has come to.
  Side<T> const* box;
  Counts* counts;
  double sign, tolerance;
  int pairs;
  Descent* descents;
  double* vectors;
  int const* moving;
  int* ended;  ///< For each moving point.
  T *slopes, *values, *violations;
  double first_step;  ///< In units.
  T* results;         ///< May be null.

  enum Name { here, last, gradient, last_gradient, direction, units, named };
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int n() const { return static_cast<int>(points.dimension); }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double* vector(int point, int name) const {
    return vectors + (Index{point} * (named + 2 * pairs) + name) * n();
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Fitness fitness(Index i) const {
    return fitness_of(sign * values[i], violations == nullptr ? 0 : violations[i]);
  }

  /// Variable d of the probe below (0) or above (1) a point.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION T probe(int point, int d, int above) const {
    double const place = points(point, d), unit = unit_at(place, box[d].lower, box[d].upper);
    double const reach = math::fmax(descents[point].fineness * difference_step<T>(place, unit),
                                    8.0 * std::numeric_limits<T>::epsilon() * math::fabs(place));
    return box[d].confine(T(above == 1 ? place + reach : place - reach));
  }

  /// Variable d after a step of one of the lengths.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION T stepped(int point, int d, int which) const {
    double const move = vector(point, direction)[d] * vector(point, units)[d];
    return box[d].confine(T(std::fma(step_length(which), move, double(points(point, d)))));
  }
};

template <class T>
void begin_descents(Exec const& exec, Group<T> const& group) {
  Kokkos::parallel_for(
      "quadriga::optimize::begin_descents"_label, range(exec, group.points.count), QUADRIGA_LAMBDA(Index i) {
        Fitness const fitness = group.fitness(i);
        group.descents[i] = {fitness, group.sign * group.values[i], 1, 0, false, {}};
        if (group.results != nullptr) group.results[i] = group.values[i];
        group.ended[i] = fitness == invalid_fitness ? 1 : 0;
        group.counts->add({1, fitness == invalid_fitness ? 1ULL : 0});
      });
}

/// Probe 2 k and the next belong to pair k of a moving point and a variable that slides. With no variables, the batch
/// is the moving points themselves.
template <class T>
void make_probes(Exec const& exec, Group<T> const& group, ConstVector<int> const& sliding, Index first,
                 Points<T> const& probes) {
  int const* const variables = sliding.data();
  Index const each = 2 * length(sliding);
  DrawGrid const grid(probes.count, probes.dimension);
  Kokkos::parallel_for(
      "quadriga::optimize::make_probes"_label, range(exec, grid.threads()), QUADRIGA_LAMBDA(Index thread) {
        Index const i = grid.point(thread), number = first + i;
        int const point = group.moving[each == 0 ? number : number / each],
                  varied = each == 0 ? -1 : variables[number % each / 2];
        grid.for_each_coordinate(thread, [&](int d) {
          probes(i, d) = d == varied ? group.probe(point, d, int(number % 2)) : group.points(point, d);
        });
      });
}

/// Turns the probes' values into slopes. Where one of the two is invalid, the point itself stands in for it.
template <class T>
void take_differences(Exec const& exec, Group<T> const& group, ConstVector<int> const& sliding, Index first,
                      Index count) {
  int const* const variables = sliding.data();
  Index const each = length(sliding);
  Kokkos::parallel_for(
      "quadriga::optimize::take_differences"_label, range(exec, count / 2), QUADRIGA_LAMBDA(Index i) {
        Index const pair = first / 2 + i, mover = pair / each;
        int const point = group.moving[mover], d = variables[pair % each];
        double places[2], values[2];
        for (int above = 0; above < 2; ++above) {
          bool const valid = math::isfinite(group.values[2 * i + above]);
          places[above] = valid ? group.probe(point, d, above) : group.points(point, d);
          values[above] = valid ? group.values[2 * i + above] : group.sign * group.descents[point].value;
          if (!valid) group.counts->add({0, 1});
        }
        group.slopes[mover * group.n() + d] = T((values[1] - values[0]) / (places[1] - places[0]));
      });
}

/// One team for each moving point finds its direction, and makes the points along it.
template <class T>
void choose_directions(Exec const& exec, Group<T> const& group, Points<T> const& slopes, Points<T> const& trials) {
  Kokkos::parallel_for(
      "quadriga::optimize::choose_directions"_label, teams(exec, slopes.count, group.n() > 64 ? 128 : 32),
      QUADRIGA_LAMBDA(Team const& team) {
        int const mover = team.league_rank(), point = group.moving[mover], n = group.n();
        Descent descent = group.descents[point];
        double *const here = group.vector(point, group.here), *const gradient = group.vector(point, group.gradient);
        double *const last = group.vector(point, group.last), *const last_gradient =
                                                                  group.vector(point, group.last_gradient);
        double* const direction = group.vector(point, group.direction);
        auto const within = [&](int d, double move) {
          Side<T> const side = group.box[d];
          return side.slides() && math::isfinite(move)
                     ? unless_blocked(move, group.points(point, d), side.lower, side.upper)
                     : 0;
        };
        double* const units = group.vector(point, group.units);
        auto const unit_here = [&](int d) {
          return unit_at(group.points(point, d), group.box[d].lower, group.box[d].upper);
        };
        // In a wide range, a point may come to quite another order of magnitude.
        bool const goes_on =
            descent.moved && team_max(team, n, [&](int d) {
                               return units[d] > 1e3 * unit_here(d) || unit_here(d) > 1e3 * units[d] ? 1 : 0;
                             }) == 0;
        share_out(team, n, [&](int d) {
          if (!goes_on) units[d] = unit_here(d);
          here[d] = group.box[d].slides() ? group.points(point, d) / units[d] : 0;
          gradient[d] = group.box[d].slides() ? -within(d, -group.sign * slopes(mover, d) * units[d]) : 0;
        });
        double const steepest = team_max(team, n, [&](int d) { return math::fabs(gradient[d]); });
        Curvature<most_pairs>::Pairs const pairs{group.vector(point, group.named), n, group.pairs};
        if (goes_on) {
          descent.curvature.learn(team, pairs, last, here, last_gradient, gradient);
        } else {
          descent.curvature.kept = 0;
          descent.curvature.scale = group.first_step * descent.fineness * descent.fineness / steepest;
        }
        descent.curvature.steer(team, pairs, gradient, direction);
        share_out(team, n, [&](int d) {
          direction[d] = within(d, direction[d]);
          last[d] = here[d];
          last_gradient[d] = gradient[d];
          for (int which = 0; which < step_lengths; ++which)
            trials(mover * step_lengths + which, d) = group.stepped(point, d, which);
        });
        if (team.team_rank() == 0) group.descents[point] = descent;
      });
}

template <class T>
void take_steps(Exec const& exec, Group<T> const& group, Points<T> const& trials, std::uint64_t cost) {
  Kokkos::parallel_for(
      "quadriga::optimize::take_steps"_label, teams(exec, trials.count / step_lengths, 32),
      QUADRIGA_LAMBDA(Team const& team) {
        int const mover = team.league_rank(), point = group.moving[mover], first = mover * step_lengths;
        Descent& descent = group.descents[point];
        Fitness const before = descent.fitness;
        int best = first;
        std::uint64_t invalid = 0;
        for (int i = first; i < first + step_lengths; ++i) {
          if (group.fitness(i) < group.fitness(best)) best = i;
          invalid += group.fitness(i) == invalid_fitness ? 1 : 0;
        }
        bool const moves = group.fitness(best) < before;
        if (moves) share_out(team, group.n(), [&](int d) { group.points(point, d) = trials(best, d); });
        team.team_barrier();
        if (team.team_rank() != 0) return;
        if (moves) descent.fitness = group.fitness(best);
        if (moves) descent.value = group.sign * group.values[best];
        if (moves && group.results != nullptr) group.results[point] = group.values[best];
        descent.moved = moves;
        descent.failures = are_level(descent.fitness, before, group.tolerance) ? descent.failures + 1 : 0;
        if (!moves) descent.fineness *= 0.03;
        group.ended[mover] = descent.failures >= 3 || descent.fineness < 1e-12 ? 1 : 0;
        group.counts->add({cost, invalid});
      });
}

template <class T>
class QuasiNewton final : public Relaxer<T> {
 public:
  explicit QuasiNewton(Problem<T> const& problem)
      : problem_(&problem),
        pairs_(int(std::clamp<Index>(workspace_numbers / 4 / problem.dimension(), 2,
                                     std::min(most_pairs, 2 * problem.dimension())))) {
    std::vector<int> sliding;
    std::vector<Side<T>> const box = to_host(problem.context->exec(), problem.box);
    for (int d = 0; d < problem.dimension(); ++d) {
      if (box[d].slides()) sliding.push_back(d);
    }
    slides_ = !sliding.empty();
    if (!problem.objective->differentiable())
      sliding_ = to_device(problem.context->exec(), "quadriga::optimize::sliding"_label, sliding);
    cost_ = std::max<Index>(2 * length(sliding_), 1) + step_lengths;
  }

  [[nodiscard]] Effort effort() const override {
    if (!slides_) return {2, 0, 0};
    return {cost_ + 2, 60 * cost_, std::clamp<Index>(1'000'000, 2 * cost_, 1000 * cost_)};
  }

  void relax(Exec const& exec, Relaxation<T> const& work) const override {
    if (!slides_ || work.evaluations <= cost_) return;
    Index const n = work.points.dimension, numbers = (Group<T>::named + 2 * pairs_ + step_lengths) * n + 64;
    Index const size = std::clamp<Index>(workspace_numbers / numbers, 1, work.points.count);
    Index const batch =
        std::max(size * step_lengths, std::min(size * 2 * length(sliding_), workspace_numbers / n / 2 * 2));
    grow(descents_, "quadriga::optimize::descents"_label, size);
    grow(vectors_, "quadriga::optimize::descent_vectors"_label, size * (Group<T>::named + 2 * pairs_) * n);
    grow(lists_, "quadriga::optimize::descent_lists"_label, 2 * size);
    grow(host_lists_, "quadriga::optimize::host_descent_lists"_label, 2 * size);
    grow(slopes_, "quadriga::optimize::slopes"_label, size * n);
    grow(probes_, "quadriga::optimize::probes"_label, batch * n);
    grow(values_, "quadriga::optimize::probe_values"_label, 2 * batch);
    double const tolerance = work.thorough ? 0 : (sizeof(T) == 4 ? 1e-6 : 1e-10);
    double const first_step = work.thorough ? 1e-3 : 1e-2;  // A polish is to stay in its basin.
    for (Index first = 0; first < work.points.count; first += size) {
      Points<T> points = work.points;
      points.data = &work.points(first, 0);
      points.count = std::min(size, work.points.count - first);
      descend(exec,
              {points, work.box, work.counts, problem_->sign, tolerance, pairs_, descents_.data(), vectors_.data(),
               lists_.data(), lists_.data() + size, slopes_.data(), values_.data(),
               problem_->violation ? values_.data() + batch : nullptr, first_step,
               work.values ? work.values + first : nullptr},
              batch, (work.evaluations - 1) / cost_);
    }
  }

 private:
  void descend(Exec const& exec, Group<T> const& group, Index batch, Index steps) const {
    Index const n = group.points.dimension;
    Index count = group.points.count;
    int *const moving = host_lists_.data(), *const ended = moving + count;
    std::iota(moving, moving + count, 0);
    copy(exec, lists_, std::span(moving, count));
    Points<T> const origins = lay_out(probes_.data(), count, n);
    make_probes(exec, group, {}, 0, origins);
    problem_->score(origins, group.values, group.violations);
    begin_descents(exec, group);
    for (Index step = 0; step < steps; ++step) {
      copy(exec, std::span(ended, count), std::span(group.ended, count));
      exec.fence();
      Index kept = 0;
      for (Index i = 0; i < count; ++i) {
        if (ended[i] == 0) moving[kept++] = moving[i];
      }
      if (kept == 0) return;
      if (kept < count) copy(exec, lists_, std::span(moving, kept));
      count = kept;
      Points<T> const trials = lay_out(probes_.data(), count * step_lengths, n);
      choose_directions(exec, group, find_slopes(exec, group, count, batch), trials);
      problem_->score(trials, group.values, group.violations);
      take_steps(exec, group, trials, cost_);
    }
    exec.fence();  // The host's list may now change.
  }

  Points<T> find_slopes(Exec const& exec, Group<T> const& group, Index count, Index batch) const {
    Index const n = group.points.dimension, probes = count * 2 * length(sliding_);
    if (probes == 0) {
      Points<T> const origins = lay_out(probes_.data(), count, n), slopes = lay_out(group.slopes, count, n);
      make_probes(exec, group, {}, 0, origins);
      problem_->objective->differentiate(exec, origins, slopes);
      return slopes;
    }
    for (Index first = 0; first < probes; first += batch) {
      Points<T> const some = lay_out(probes_.data(), std::min(batch, probes - first), n);
      make_probes(exec, group, sliding_, first, some);
      problem_->objective->score(exec, some, Vector<T>(group.values, some.count));
      take_differences(exec, group, sliding_, first, some.count);
    }
    return {group.slopes, count, n, n, 1};
  }

  Problem<T> const* problem_;
  int pairs_;
  bool slides_ = false;
  Index cost_ = 0;       ///< Of one step.
  Vector<int> sliding_;  ///< The variables to take differences in.
  mutable Vector<Descent> descents_;
  mutable Vector<double> vectors_;
  mutable Vector<int> lists_;
  mutable PinnedVector<int> host_lists_;
  mutable Vector<T> slopes_, probes_, values_;
};

}  // namespace

template <class T>
std::unique_ptr<Relaxer<T>> make_quasi_newton(Problem<T> const& problem) {
  return std::make_unique<QuasiNewton<T>>(problem);
}

template std::unique_ptr<Relaxer<float>> make_quasi_newton(Problem<float> const&);
template std::unique_ptr<Relaxer<double>> make_quasi_newton(Problem<double> const&);

}  // namespace quadriga::optimize::detail
