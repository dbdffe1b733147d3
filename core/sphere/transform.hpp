#pragma once

#include <memory>

#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sphere/complex.hpp"
#include "quadriga/core/sphere/shares.hpp"

namespace quadriga::sphere {

struct TransformOptions {
  bool portable = false;  ///< Use the kernels and the FFT that are written in Kokkos alone, whatever the back end.
};

/// A plan for spherical harmonic transforms of real scalar fields, with orthonormal Y_lm that carry the Condon-Shortley
/// phase. Arguments are this rank's shares, as BandShare and GridShare lay them out.
///
/// Making a plan and each transform are collective. A transform allocates nothing, exchanges one all-to-all, and on one
/// rank does not wait for the device. It throws InputError on a rank whose share has the wrong size, or whose map does
/// not start at a multiple of 16 bytes, as every whole view does.
class Transform {
 public:
  /// Throws InputError on every rank if the plan would not fit in memory.
  Transform(Context const& context, Grid const& grid, Band const& band, TransformOptions const& options = {});
  Transform(Transform&&) noexcept;
  Transform& operator=(Transform&&) noexcept;
  ~Transform();

  /// About what a plan takes on this rank.
  [[nodiscard]] static MemoryNeed memory_need(Context const& context, Grid const& grid, Band const& band);

  [[nodiscard]] Context const& context() const;
  [[nodiscard]] Grid const& grid() const;
  [[nodiscard]] Band const& band() const;
  [[nodiscard]] GridShare const& grid_share() const;
  [[nodiscard]] BandShare const& band_share() const;

  /// map = sum of a_lm Y_lm over m of both signs, with a_{l,-m} = (-1)^m conj(a_lm). Ignores the imaginary part of
  /// a_l0.
  void synthesis(ConstVector<Complex> const& alm, Vector<double> const& map);

  /// a_lm = sum of map conj(Y_lm) over the pixels.
  void adjoint(ConstVector<double> const& map, Vector<Complex> const& alm);

 private:
  friend class Analysis;
  struct Stages;

  /// Adds the adjoint to `alm`, with a weight for each ring pair from the equator on, or with none.
  void accumulate(ConstVector<double> const& map, double const* weights, Vector<Complex> const& alm);

  std::unique_ptr<Stages> stages_;
};

}  // namespace quadriga::sphere
