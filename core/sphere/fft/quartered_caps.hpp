#pragma once

#include <span>

#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sphere/fft/fft.hpp"
#include "quadriga/core/sphere/fft/ring_phases.hpp"

namespace quadriga::sphere::detail {

/// A pair of rings of 4 `quarter` pixels, and where its tables start.
struct QuarteredPair {
  Row north;
  Index south_first;
  Index chirps;    ///< `quarter` elements.
  Index response;  ///< 512 `parts` elements.
  int quarter, parts;
};

/// The FFT stage on cap rings whose lengths are multiples of four, as those of HEALPix and octahedral grids are. One
/// block of a GPU takes a pair of them all the way, so phases and pixels each pass through memory once.
class QuarteredCaps {
 public:
  /// Takes as many as it can of the `cap_rows` at each end of `rows`, from the poles on. On a CPU that is none.
  QuarteredCaps(Exec const& exec, std::span<Row const> rows, Index cap_rows);

  /// The rows that it has taken at each end.
  [[nodiscard]] Index count() const { return length(pairs_); }

  /// As those of Caps.
  void to_maps(RingPhases const& phases, FieldMaps<double> const& maps) const;
  void from_maps(FieldMaps<double const> const& maps, RingPhases const& phases) const;

  /// exp(i pi k^2 / quarter) and exp(i pi k / (4 quarter)).
  struct Chirp {
    Complex square, turn;
  };

  struct Tables {
    QuarteredPair const* pairs;
    Chirp* chirps;
    Complex const* roots;
    Complex* responses;
  };

 private:
  Exec exec_;
  Vector<QuarteredPair> pairs_;
  Vector<Chirp> chirps_;
  Vector<Complex> roots_, responses_;
  Tables tables_{};
};

}  // namespace quadriga::sphere::detail
