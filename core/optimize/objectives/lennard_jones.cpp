// One team works on one cluster, in its scratch memory, and a whole relaxation is one launch. Each thread sums over all
// partners of its own atoms: twice the arithmetic of each pair once, but with no atomics and in a fixed order.
#include "quadriga/core/optimize/lennard_jones.hpp"

#include "quadriga/core/device/reduce.hpp"
#include "quadriga/core/optimize/local/lbfgs.hpp"

namespace quadriga::optimize {
namespace detail {
namespace {

constexpr int cluster_pairs = 5;

/// A vector of a cluster has all x, then all y, then all z, each padded.
struct Atoms {
  int count, padded;

  explicit Atoms(Index atoms) : count(int(atoms)), padded(int(round_up(atoms, abreast))) {}
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int n() const { return 3 * padded; }
  [[nodiscard]] int threads() const { return static_cast<int>(std::min<Index>(round_up(count, 32), 128)); }

  /// Calls `use(element of a vector, coordinate of a point)`, with -1 for the padding.
  template <class Use>
  KOKKOS_INLINE_FUNCTION void for_each(Team const& team, Use const& use) const {
    share_out(team, n(), [&](int i) { use(i, i % padded < count ? 3 * (i % padded) + i / padded : -1); });
  }

  /// Returns the energy, and sets the gradient. It begins and ends with a barrier.
  KOKKOS_INLINE_FUNCTION double measure(Team const& team, double const* x, double* gradient) const {
    double const *const y = x + padded, *const z = y + padded;
    double energy = 0;
    team.team_barrier();
    share_out(team, padded / abreast, [&](int block) {
      int const first = block * abreast;
      double sums[4][abreast] = {}, own[4][abreast];
      for (int k = 0; k < abreast; ++k) {
        own[0][k] = x[first + k];
        own[1][k] = y[first + k];
        own[2][k] = z[first + k];
        own[3][k] = first + k;
      }
      double partner = 0;
      for (int j = 0; j < count; ++j, ++partner) {
        QUADRIGA_INDEPENDENT
        for (int k = 0; k < abreast; ++k) {
          double const dx = own[0][k] - x[j], dy = own[1][k] - y[j], dz = own[2][k] - z[j];
          // An atom is taken to be very far from itself, which needs no branch.
          double const inverse = 1 / (dx * dx + dy * dy + dz * dz + (own[3][k] == partner ? 1e20 : 0));
          double const attraction = inverse * inverse * inverse, pull = attraction * inverse * (1 - 2 * attraction);
          sums[0][k] += pull * dx;
          sums[1][k] += pull * dy;
          sums[2][k] += pull * dz;
          sums[3][k] += attraction * (attraction - 1);
        }
      }
      for (int k = 0; k < abreast; ++k) {
        bool const real = first + k < count;
        for (int axis = 0; axis < 3; ++axis) gradient[axis * padded + first + k] = real ? 24 * sums[axis][k] : 0;
        energy += real ? 2 * sums[3][k] : 0;
      }
    });
    return device::team_reduce<Kokkos::Sum>(team, energy);
  }
};

/// `values` or the data of `gradients` may be null.
template <class T>
void measure_clusters(Exec const& exec, Atoms const& atoms, Points<T> const& points, T* values,
                      Points<T> const& gradients) {
  Kokkos::parallel_for(
      "quadriga::optimize::measure_clusters"_label,
      teams_with_scratch(exec, points.count, atoms.threads(), 2 * atoms.n()), QUADRIGA_LAMBDA(Team const& team) {
        int const point = team.league_rank();
        double *const x = scratch_numbers(team, 2 * atoms.n()), *const gradient = x + atoms.n();
        atoms.for_each(team, [&](int i, int d) { x[i] = d < 0 ? 0 : points(point, d); });
        double const energy = atoms.measure(team, x, gradient);
        if (values != nullptr && team.team_rank() == 0) values[point] = T(energy);
        atoms.for_each(team, [&](int i, int d) {
          if (gradients.data != nullptr && d >= 0) gradients(point, d) = T(gradient[i]);
        });
      });
}

/// Projected limited-memory BFGS, with steps that are capped, and shortened until the energy falls.
template <class T>
void relax_clusters(Exec const& exec, Atoms const& atoms, Relaxation<T> const& work) {
  Index const numbers = Index{7 + 2 * cluster_pairs} * atoms.n();
  Kokkos::parallel_for(
      "quadriga::optimize::relax_clusters"_label, teams_with_scratch(exec, work.points.count, atoms.threads(), numbers),
      QUADRIGA_LAMBDA(Team const& team) {
        constexpr double longest_move = 0.25, first_scale = 0.005;
        int const point = team.league_rank(), n = atoms.n();
        double *const lower = scratch_numbers(team, numbers), *const upper = lower + n, *const direction = upper + n;
        double *x = direction + n, *gradient = x + n, *next = gradient + n, *next_gradient = next + n;
        Curvature<cluster_pairs>::Pairs const pairs{next_gradient + n, n, cluster_pairs};
        atoms.for_each(team, [&](int i, int d) {
          x[i] = lower[i] = upper[i] = d < 0 ? 0 : work.points(point, d);
          if (d < 0 || !work.box[d].slides()) return;
          lower[i] = work.box[d].lower;
          upper[i] = work.box[d].upper;
        });
        Counts counts{0, 0};
        auto const measure = [&](double const* place, double* slopes) {
          double const energy = atoms.measure(team, place, slopes);
          share_out(team, n, [&](int i) { slopes[i] = -unless_blocked(-slopes[i], place[i], lower[i], upper[i]); });
          ++counts.relaxing;
          counts.invalid += math::isfinite(energy) ? 0 : 1;
          return energy;
        };
        double energy = measure(x, gradient);
        Curvature<cluster_pairs> curvature;
        curvature.scale = first_scale;
        double const flat = (work.thorough ? 1e-16 : 1e-8) * atoms.count;
        while (math::isfinite(energy) && Index(counts.relaxing) < work.evaluations &&
               team_sum(team, n, [&](int i) { return gradient[i] * gradient[i]; }) > flat) {
          curvature.steer(team, pairs, gradient, direction);
          double length =
              math::fmin(1.0, longest_move / team_max(team, n, [&](int i) { return math::fabs(direction[i]); }));
          double next_energy = HUGE_VAL;
          // Near the minimum, rounding hides the fall.
          double const allowed = energy + 1e-14 * math::fabs(energy);
          for (int attempt = 0; attempt < 4 && !(next_energy <= allowed) && Index(counts.relaxing) < work.evaluations;
               ++attempt) {
            share_out(team, n, [&](int i) {
              double const place = x[i] + length * direction[i], above = place < lower[i] ? lower[i] : place;
              next[i] = above > upper[i] ? upper[i] : above;
            });
            next_energy = measure(next, next_gradient);
            length *= 0.25;
          }
          if (!(next_energy <= allowed)) {
            if (curvature.kept == 0) break;
            curvature.kept = 0;
            curvature.scale = first_scale;
            continue;
          }
          curvature.learn(team, pairs, x, next, gradient, next_gradient);
          double *const old = x, *const old_gradient = gradient;
          x = next, gradient = next_gradient;
          next = old, next_gradient = old_gradient;
          energy = next_energy;
        }
        atoms.for_each(team, [&](int i, int d) {
          if (d >= 0) work.points(point, d) = work.box[d].confine(T(x[i]));
        });
        if (team.team_rank() == 0) work.counts->add(counts);
      });
}

}  // namespace
}  // namespace detail

template <class T>
LennardJones<T>::LennardJones(Index atoms) : atoms_(static_cast<int>(cluster_bounds(atoms).dimension() / 3)) {}

template <class T>
void LennardJones<T>::score(Exec const& exec, Points<T> const& points, Vector<T> const& values) const {
  detail::require_dimension(points, 3 * atoms_);
  detail::measure_clusters(exec, detail::Atoms(atoms_), points, values.data(), {});
}

template <class T>
void LennardJones<T>::differentiate(Exec const& exec, Points<T> const& points, Points<T> const& gradients) const {
  detail::require_dimension(points, 3 * atoms_);
  detail::measure_clusters<T>(exec, detail::Atoms(atoms_), points, nullptr, gradients);
}

/// Larger clusters have more minima, until the cost of an evaluation forbids a full search.
template <class T>
detail::Advice LennardJones<T>::advice() const {
  Index const walkers = runs_on_host ? 32 : (atoms_ <= 60 ? 1024 : 640);  // As many as a large GPU runs at once.
  double const each = 2000.0 * atoms_ * std::min(1.0, std::pow(100.0 / atoms_, 2.5));
  return {.atom_spacing = 1.1, .walkers = walkers, .evaluations = walkers * static_cast<Index>(each)};
}

template <class T>
detail::Effort LennardJones<T>::effort() const {
  return {.least = 3, .usual = 200 + 2 * atoms_, .thorough = 5000};
}

template <class T>
void LennardJones<T>::relax(Exec const& exec, detail::Relaxation<T> const& work) const {
  detail::require_dimension(work.points, 3 * atoms_);
  detail::relax_clusters(exec, detail::Atoms(atoms_), work);
}

template class LennardJones<float>;
template class LennardJones<double>;

}  // namespace quadriga::optimize
