#pragma once

#include <span>
#include <vector>

#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sphere/fft/fft.hpp"
#include "quadriga/core/sphere/fft/quartered_caps.hpp"

namespace quadriga::sphere::detail {

/// A northern ring of a polar cap with its mirror image, and where their tables start.
struct CapPair {
  Row north;
  Index south_first;
  Index chirps;    ///< size + 1 elements.
  Index response;  ///< padded / 2 + 1 elements.
};

/// The FFT stage on the caps of HEALPix and of reduced grids, where a ring pair may have a length of its own.
class Caps {
 public:
  /// Takes `cap_rows` at each end of `rows`. Their lengths grow towards the belt, and are even where they are shifted.
  /// Those that it can take go to QuarteredCaps.
  Caps(Exec const& exec, FftLibrary const& library, std::span<Row const> rows, Index cap_rows);

  /// Takes the phases of the first field. Asynchronous.
  void to_maps(RingPhases const& phases, FieldMaps<double> const& maps) const;

  /// The adjoint. Sets the phases within each ring's reach. Asynchronous.
  void from_maps(FieldMaps<double const> const& maps, RingPhases const& phases) const;

  /// Pairs whose convolutions have the same padded length.
  struct Batch {
    Index first, count, padded;
    int longest, reach;  ///< Of its last pair.
    ComplexFft* fft;
  };

  /// Of one field, on the pairs that are not quartered.
  void to_map(RingPhases const& phases, double* map) const;
  void from_map(double const* map, RingPhases const& phases) const;

 private:
  /// Convolves each sequence of the batch with its chirp, or with the conjugate of that.
  void convolve(Batch const& batch, bool conjugate) const;

  Exec exec_;
  QuarteredCaps quartered_;
  FftPlans<ComplexFft> plans_;
  std::vector<Batch> batches_;
  Vector<CapPair> pairs_;
  Vector<Complex> chirps_, responses_;
  Vector<Complex> sequences_, spectra_;  ///< Of one batch.
};

}  // namespace quadriga::sphere::detail
