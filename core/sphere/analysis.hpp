#pragma once

#include <vector>

#include "quadriga/core/runtime/progress.hpp"
#include "quadriga/core/sphere/transform.hpp"

namespace quadriga::sphere {

/// How to improve on quadrature where that is not exact, as on HEALPix. S is synthesis and A the weighted adjoint.
struct AnalysisOptions {
  Index iterations = 3;      ///< Jacobi steps, a += A (map - S a). With `converge`, the most steps to take.
  bool converge = false;     ///< Solve A S a = A map by conjugate gradients, which gives the least-squares fit.
  double tolerance = 1e-12;  ///< With `converge`, stop once |A (map - S a)| <= tolerance |A map|.
  std::vector<double> ring_weights = {};  ///< Positive factors on the weight of each ring pair, from the pole; or none.
};

struct AnalysisResult {
  Index iterations = 0;
  bool converged = true;  ///< False only if `converge` ran out of steps.
};

/// A plan for going from maps to coefficients. On a Gauss grid one quadrature is exact, and no steps are taken.
/// Every call is collective, and only making the plan allocates.
class Analysis {
 public:
  /// Uses `transform`, which must outlive this. Throws InputError as require_analysable() does, or for bad weights.
  explicit Analysis(Transform& transform, AnalysisOptions options = {});

  /// Throws InputError if a Gauss grid has too few rings or pixels to determine the band.
  static void require_analysable(Grid const& grid, Band const& band);

  /// What a plan takes on this rank, beside its Transform.
  [[nodiscard]] static MemoryNeed memory_need(Context const& context, Grid const& grid, Band const& band,
                                              AnalysisOptions const& options);

  AnalysisResult run(ConstVector<double> const& map, Vector<Complex> const& alm, Progress const& progress = {});

  /// |map - S a| / |map| over the pixels, or 0 for a map of zeros. Costs one synthesis.
  [[nodiscard]] double residual(ConstVector<double> const& map, ConstVector<Complex> const& alm);

  /// The weight of a pixel in each ring pair, from the pole.
  [[nodiscard]] std::vector<double> const& weights() const { return weights_; }

 private:
  void quadrature(ConstVector<double> const& map, Vector<Complex> const& alm);
  AnalysisResult solve(ConstVector<double> const& map, Vector<Complex> const& alm, Progress const& progress);

  Transform* transform_;
  AnalysisOptions options_;
  std::vector<double> weights_;
  Vector<double> weights_from_equator_;
  Vector<double> scratch_map_;
  Vector<Complex> gradient_, direction_, image_;
};

}  // namespace quadriga::sphere
