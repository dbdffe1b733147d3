#pragma once

#include <span>

#include "quadriga/core/sphere/fft/fft.hpp"
#include "quadriga/core/sphere/legendre/legendre.hpp"

namespace quadriga::sphere::detail {

/// Takes the place of quadrature weights on equally spaced rings that are too few for them: after it, the adjoint of
/// synthesis is an exact analysis.
class Resampling {
 public:
  /// `rows` has the row of each ring among the phases.
  Resampling(Exec const& exec, FftLibrary const& library, Grid const& grid, LocalBand const& share,
             std::span<int const> rows);

  [[nodiscard]] static double bytes(Exec const& exec, Grid const& grid, LocalBand const& share);

  /// Works in place, on every order of the rank and on every ring. Asynchronous.
  void apply(OrderPhases const& phases, int fields, Index spin) const;

  /// The sizes that kernels need.
  struct Shape {
    int rings, offset;  ///< Ring j is 2j + offset half steps from the north pole.
    int coarse, fine;   ///< Samples round a great circle.
    int lmax;
    Index count;  ///< Orders in one batch.
  };

 private:
  Exec exec_;
  LocalBand share_;
  Shape shape_;
  std::unique_ptr<ComplexFft> coarse_, fine_;
  Vector<int> rows_;
  Vector<double> weights_;  ///< On the fine circle.
  Vector<Complex> samples_, waves_;
};

}  // namespace quadriga::sphere::detail
