// The dual active-set method of Goldfarb and Idnani (Math. Programming 27, 1983). In z = R d + q, with the slacks of
// elastic rows as further coordinates, it finds the point of a polyhedron that is nearest to 0. The QR factors of
// the active normals are updated as constraints come and go, which Eigen's cannot be.
#include "quadriga/core/optimize/local/quadratic_program.hpp"

#include <algorithm>
#include <cmath>

namespace quadriga::optimize::detail {
namespace {

/// Constraints are numbered: the rows, then the upper bounds, then the lower bounds.
class ActiveSet {
 public:
  explicit ActiveSet(QuadraticProgram const& program)
      : program_(program),
        n_(std::ssize(program.lower)),
        m_(std::ssize(program.limits)),
        z_(n_ + (program.elasticity > 0 ? m_ : 0)),
        step_(n_),
        settled_(m_ + 2 * n_) {}

  QuadraticSolution solve() {
    for (Index round = 0; round < 4 * (m_ + n_) + 10; ++round) {
      find_step();
      double longest = 0;
      for (double const move : step_) longest = std::max(longest, std::abs(move));
      Index worst = -1;
      double most = 1e-13 * longest;
      for (Index k = 0; k < m_ + 2 * n_; ++k) {
        if (double const amount = settled_[k] ? 0 : excess(k); amount > most) worst = k, most = amount;
      }
      if (worst < 0) break;
      enforce(worst, most);
    }
    find_step();
    QuadraticSolution solution{step_, std::vector<double>(m_)};
    for (Member const& member : members_) {
      Index const k = member.constraint, d = (k - m_) % n_;
      if (k < m_) solution.multipliers[k] = member.multiplier / member.length;
      if (k >= m_) solution.step[d] = k < m_ + n_ ? program_.upper[d] : program_.lower[d];
    }
    return solution;
  }

 private:
  /// An active constraint. Its unit normal is the sum of `shares` times the directions of the members up to itself.
  struct Member {
    Index constraint;
    double length, multiplier;
    std::vector<double> shares;
  };

  [[nodiscard]] std::span<double const> row(Index k) const { return std::span(program_.rows).subspan(k * n_, n_); }

  void find_step() {
    std::copy_n(z_.begin(), n_, step_.begin());
    if (program_.model == nullptr) return;
    for (Index i = 0; i < n_; ++i) step_[i] -= (*program_.model)(i, n_);
    program_.model->solve(step_);
  }

  [[nodiscard]] double excess(Index k) const {
    if (k >= m_ + n_) return program_.lower[k - m_ - n_] - step_[k - m_ - n_];
    if (k >= m_) return step_[k - m_] - program_.upper[k - m_];
    double const slack = program_.elasticity > 0 ? program_.elasticity * z_[n_ + k] : 0;
    return dot_product(row(k), step_) - slack - program_.limits[k];
  }

  [[nodiscard]] std::vector<double> normal_of(Index k) const {
    std::vector<double> normal(z_.size());
    if (k < m_) std::ranges::copy(row(k), normal.begin());
    if (k < m_ && program_.elasticity > 0) normal[n_ + k] = -program_.elasticity;
    if (k >= m_) normal[(k - m_) % n_] = k < m_ + n_ ? 1 : -1;
    if (program_.model != nullptr) program_.model->solve_transposed(normal);
    return normal;
  }

  /// Takes the members' directions out of `normal`, twice for the sake of rounding, and returns how much of each.
  std::vector<double> orthogonalise(std::vector<double>& normal) const {
    std::vector<double> shares(directions_.size());
    for (std::size_t pass = 0; pass < 2 * shares.size(); ++pass) {
      std::vector<double> const& direction = directions_[pass % shares.size()];
      double const share = dot_product(direction, normal);
      for (std::size_t i = 0; i < normal.size() && share != 0; ++i) normal[i] -= share * direction[i];
      shares[pass % shares.size()] += share;
    }
    return shares;
  }

  /// Moves z on to constraint k, and releases the members whose multipliers fall to 0 on the way.
  void enforce(Index k, double amount) {
    constexpr double negligible = 1e-11;
    settled_[k] = true;
    std::vector<double> normal = normal_of(k);
    double const length = std::sqrt(dot_product(normal, normal));
    if (!std::isnormal(length)) return;
    for (double& element : normal) element /= length;
    amount /= length;
    for (double multiplier = 0;;) {
      std::vector<double> direction = normal, shares = orthogonalise(direction), rates = shares;
      double const height = std::sqrt(dot_product(direction, direction));
      double move = height > negligible ? amount / (height * height) : HUGE_VAL;
      Index released = -1;
      for (Index i = std::ssize(members_) - 1; i >= 0; --i) {
        rates[i] /= members_[i].shares[i];
        for (Index j = 0; j < i; ++j) rates[j] -= rates[i] * members_[i].shares[j];
        if (rates[i] > negligible && members_[i].multiplier < move * rates[i])
          released = i, move = std::max(members_[i].multiplier, 0.0) / rates[i];
      }
      if (!std::isfinite(move)) return;
      for (std::size_t i = 0; i < z_.size() && height > negligible; ++i) z_[i] -= move * direction[i];
      for (std::size_t i = 0; i < members_.size(); ++i) members_[i].multiplier -= move * rates[i];
      multiplier += move;
      amount -= move * height * height;
      if (released >= 0) {
        release(released);
        continue;
      }
      for (double& element : direction) element /= height;
      shares.push_back(height);
      directions_.push_back(std::move(direction));
      return members_.push_back({k, length, multiplier, std::move(shares)});
    }
  }

  void release(Index place) {
    settled_[members_[place].constraint] = false;
    members_.erase(members_.begin() + place);
    for (Index i = place; i < std::ssize(members_); ++i) {
      Rotation const rotation(members_[i].shares[i], members_[i].shares[i + 1]);
      rotation.apply(directions_[i], directions_[i + 1]);
      for (Member& later : std::span(members_).subspan(i))
        rotation.apply({&later.shares[i], 1}, {&later.shares[i + 1], 1});
      members_[i].shares.pop_back();
    }
    directions_.pop_back();
  }

  QuadraticProgram const& program_;
  Index n_, m_;
  std::vector<double> z_, step_;
  std::vector<bool> settled_;  ///< Whether a constraint is a member, or has been passed over.
  std::vector<Member> members_;
  std::vector<std::vector<double>> directions_;  ///< Orthonormal.
};

}  // namespace

QuadraticSolution solve_quadratic(QuadraticProgram const& program) { return ActiveSet(program).solve(); }

}  // namespace quadriga::optimize::detail
