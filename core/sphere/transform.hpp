#pragma once

#include <memory>

#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sphere/grids/complex.hpp"
#include "quadriga/core/sphere/grids/shares.hpp"
#include "quadriga/core/sphere/pipelines/costs.hpp"

namespace quadriga::sphere {

namespace detail {
class Resampling;
}

struct TransformOptions {
  bool portable = false;  ///< Use the kernels and the FFT that are written in Kokkos alone, whatever the back end.
  Components components = {};
  Index batch = 1;  ///< How many entries are transformed together, and share recurrences. Workspaces grow with it.
};

/// A plan for spherical harmonic transforms of real fields, with orthonormal harmonics that carry the Condon-Shortley
/// phase. Arguments are this rank's parts, as LocalBand and LocalGrid lay them out, with the axes (entry, component,
/// local part). There may be any number of entries.
///
/// Making a plan and each transform are collective. A transform allocates nothing, exchanges one all-to-all for each
/// batch and spin, and on one rank does not wait for the device. It throws InputError on a rank whose parts have the
/// wrong size, or whose map has an even size and does not start at a multiple of 16 bytes, as every whole view does.
class Transform {
 public:
  static constexpr Index largest_batch = 256;

  /// Throws InputError on every rank if the plan would not fit in memory, or for a batch outside 1 to largest_batch.
  Transform(Context const& context, Grid const& grid, Band const& band, TransformOptions const& options = {});
  Transform(Transform&&) noexcept;
  Transform& operator=(Transform&&) noexcept;
  ~Transform();

  /// About what a plan takes on this rank.
  [[nodiscard]] static MemoryNeed memory_need(Context const& context, Grid const& grid, Band const& band,
                                              TransformOptions const& options = {});

  [[nodiscard]] Context const& context() const;
  [[nodiscard]] Grid const& grid() const;
  [[nodiscard]] Band const& band() const;
  [[nodiscard]] TransformOptions const& options() const;
  [[nodiscard]] LocalGrid const& grid_share() const;
  [[nodiscard]] LocalBand const& band_share() const;

  /// The lengths of this rank's part of one entry, with all its components.
  [[nodiscard]] Index map_size() const { return options().components.count() * grid_share().size(); }
  [[nodiscard]] Index alm_size() const { return options().components.count() * band_share().size(); }

  /// A scalar is the sum of a_lm Y_lm over m of both signs, with a_{l,-m} = (-1)^m conj(a_lm). With spin s,
  /// map[0] + i map[1] is minus the sum of (alm[0] + i alm[1]) sY_lm. Ignores the imaginary part of a_l0, and l < s.
  void synthesis(ConstVector<Complex> const& alm, Vector<double> const& map, Index entries = 1);

  /// Of a scalar, a_lm = sum of map conj(Y_lm) over the pixels.
  void adjoint(ConstVector<double> const& map, Vector<Complex> const& alm, Index entries = 1);

  /// Until it is called with null, each transform adds to `costs`, and for that waits for the device after each stage.
  void measure(TransformCosts* costs);

 private:
  friend class Analysis;
  struct Stages;

  /// What turns the adjoint into an analysis: a weight for each ring pair from the equator on, or a resampling.
  struct Quadrature {
    double const* weights = nullptr;
    detail::Resampling const* resampling = nullptr;
  };

  void integrate(ConstVector<double> const& map, Quadrature quadrature, Vector<Complex> const& alm, Index entries,
                 bool add);
  void check_sizes(ConstVector<Complex> const& alm, ConstVector<double> const& map, Index entries) const;
  [[nodiscard]] std::shared_ptr<detail::Resampling const> plan_resampling() const;

  std::unique_ptr<Stages> stages_;
};

}  // namespace quadriga::sphere
