// Between the two components of a field with spin and the terms that the Legendre sums take.
#pragma once

#include "quadriga/core/sphere/legendre/legendre.hpp"

namespace quadriga::sphere::detail {

/// The highest spin that Legendre's functions serve.
inline constexpr Index highest_lowered_spin = 2;

/// Some entries' gradient coefficients, each followed by its curl coefficients.
template <class T>
struct Entries {
  T* data;
  Index stride;
  int count;
};

/// What a degree takes of the degrees below, at and above it, but for the factors that depend on m.
struct Rung {
  double below, same, above;
};

/// Holds the terms of both series for `batch` entries. Either series may have no orders. All calls are asynchronous.
class SpinTerms {
 public:
  SpinTerms(Exec const& exec, Series const& legendre, Series const& wigner, Index batch);

  [[nodiscard]] static double bytes(Series const& legendre, Series const& wigner, Index batch);

  /// Of `entries`: two fields each, and one.
  template <class T>
  [[nodiscard]] Terms<T> legendre(int entries) const {
    return {legendre_terms_.data(), legendre_size_, 2 * entries};
  }
  template <class T>
  [[nodiscard]] Terms<T> wigner(int entries) const {
    return {wigner_terms_.data(), wigner_size_, entries};
  }

  void set(Entries<Complex const> const& alm) const;

  /// The adjoint of set(), which is stored in `alm` or added to it.
  void get(Entries<Complex> const& alm, bool add) const;

  void clear(int entries) const;

  /// Turns the phases of Wigner's two branches into those of the two components, on the `pairs` that `phases` lists.
  /// The rest of their `columns` become zero.
  void unmix(OrderPhases const& phases, Index pairs, Index columns, int entries) const;

  /// The adjoint.
  void mix(OrderPhases const& phases, Index pairs, int entries) const;

 private:
  Exec exec_;
  LocalBand share_;
  Index spin_, wigner_orders_, legendre_size_, wigner_size_;
  Vector<double> roots_;
  Vector<Rung> lowering_, raising_;  ///< [stage][degree]
  Vector<Complex> legendre_terms_, wigner_terms_;
};

}  // namespace quadriga::sphere::detail
