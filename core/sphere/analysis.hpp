#pragma once

#include <memory>
#include <vector>

#include "quadriga/core/runtime/run_control.hpp"
#include "quadriga/core/sphere/transform.hpp"

namespace quadriga::sphere {

/// How to improve on quadrature where that is not exact, as on HEALPix. S is synthesis and A the weighted adjoint.
struct AnalysisOptions {
  Index iterations = 3;      ///< Jacobi steps, a += A (map - S a). With `converge`, the most steps to take.
  bool converge = false;     ///< Solve A S a = A map by conjugate gradients, which gives the least-squares fit.
  double tolerance = 1e-12;  ///< With `converge`, stop once |A (map - S a)| <= tolerance |A map| for each field.
  std::vector<double> ring_weights = {};  ///< Positive factors on the weight of each ring pair, from the pole; or none.
};

struct AnalysisResult {
  Index iterations = 0;   ///< The most that any entry took.
  bool converged = true;  ///< False only if `converge` ran out of steps, or overflowed.
};

/// A plan for going from maps to coefficients. On a regular grid that is exact at once, and no steps are taken.
/// Arguments are as a Transform takes them. Every call is collective, and only making the plan allocates.
class Analysis {
 public:
  /// Uses `transform`, which must outlive this. Throws InputError as require_analysable() does, or for bad weights.
  explicit Analysis(Transform& transform, AnalysisOptions options = {});

  /// Throws InputError if a regular grid has too few rings or pixels to determine the band.
  static void require_analysable(Grid const& grid, Band const& band);

  /// What a plan takes on this rank, beside its Transform, which has the options `of_transform`.
  [[nodiscard]] static MemoryNeed memory_need(Context const& context, Grid const& grid, Band const& band,
                                              AnalysisOptions const& options,
                                              TransformOptions const& of_transform = {});

  AnalysisResult run(ConstVector<double> const& map, Vector<Complex> const& alm, Progress const& progress = {}) {
    return run(map, alm, 1, progress);
  }
  AnalysisResult run(ConstVector<double> const& map, Vector<Complex> const& alm, Index entries,
                     Progress const& progress = {});

  /// |map - S a| / |map| over the pixels, or 0 for a map of zeros. It is the largest of any field: a scalar, or the two
  /// components that have spin. Costs one synthesis.
  [[nodiscard]] double residual(ConstVector<double> const& map, ConstVector<Complex> const& alm, Index entries = 1);

  /// The weight of a pixel in each ring pair, from the pole. A grid that needs resampling does not use them.
  [[nodiscard]] std::vector<double> const& weights() const { return weights_; }

 private:
  /// The components of one field of a batch, and how far conjugate gradients are with it.
  struct Field {
    Index first, count;
    double factor = 1;  ///< Keeps the squares of a very faint field in range.
    double squares = 0, enough = 0;
  };

  void quadrature(ConstVector<double> const& map, Vector<Complex> const& alm, Index entries, bool add);
  Vector<double> misfit(ConstVector<double> const& map, ConstVector<Complex> const& alm, Index entries);
  AnalysisResult solve(ConstVector<double> const& map, Vector<Complex> const& alm, Index entries,
                       Progress const& progress);
  std::span<Field> fields_of(Index entries);

  Transform* transform_;
  AnalysisOptions options_;
  std::vector<double> weights_;
  std::vector<Field> fields_;
  Vector<double> weights_from_equator_;
  std::shared_ptr<detail::Resampling const> resampling_;
  Vector<double> scratch_map_;
  Vector<Complex> gradient_, direction_, image_;
};

}  // namespace quadriga::sphere
