#pragma once

#include <optional>

#include "quadriga/core/sphere/legendre/spin_terms.hpp"

namespace quadriga::sphere::detail {

/// The Legendre stage at one spin: between a rank's coefficients and the phases of its orders on all rings.
///
/// Spins 1 and 2 take Legendre's series, at half the cost of Wigner's, but for the pairs near the poles, where dividing
/// by sin^spin would magnify the rounding. Higher spins take Wigner's throughout.
class LegendreStage {
 public:
  struct Shape {
    Band band;
    LocalBand share;
    Index spin;
    std::span<Latitude const> latitudes;  ///< From the pole.
    Index columns;                        ///< Of a row of phases. Those past the rank's orders are set to zero.
    Index batch;                          ///< The most entries in one call.
  };

  LegendreStage(Exec const& exec, LegendreKernels const& kernels, Shape const& shape);

  [[nodiscard]] static double bytes(Shape const& shape);

  [[nodiscard]] Index spin() const { return spin_; }

  /// Of one entry, among the coefficients and among the phases.
  [[nodiscard]] int fields() const { return spin_ == 0 ? 1 : 2; }

  /// Asynchronous.
  void to_phases(Entries<Complex const> const& alm, OrderPhases const& phases) const;

  /// The adjoint, which is stored in `alm` or added to it. May overwrite the phases. Asynchronous.
  void from_phases(OrderPhases const& phases, Entries<Complex> const& alm, bool add) const;

 private:
  [[nodiscard]] OrderPhases near_poles(OrderPhases phases) const;

  Exec exec_;
  LegendreKernels kernels_;
  Index spin_, coefficients_, columns_, pairs_, polar_pairs_ = 0;
  std::optional<Recurrence> legendre_, wigner_;
  std::optional<SpinTerms> terms_;
};

}  // namespace quadriga::sphere::detail
