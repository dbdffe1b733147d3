#pragma once

#include <optional>
#include <vector>

#include "apps/sht/batch.hpp"
#include "apps/sht/request.hpp"
#include "quadriga/core/sphere/analysis.hpp"
#include "quadriga/core/sphere/direct_sum.hpp"
#include "quadriga/core/sphere/fields.hpp"

namespace quadriga::app::sht {

/// One input's maps on the device, with their coefficients. Every call is collective.
class Sky {
 public:
  /// Reads the maps, or draws them as the entries from `first_draw` on.
  Sky(Job& job, Input<io::MapFile> const& input, sphere::CleaningOptions const& cleaning, Index first_draw = 0);

  /// Whether cleaning changes pixels that have data. Then it is part of the computation, and works on a copy.
  [[nodiscard]] static bool is_altered(Request const& request) {
    return !request.mask.empty() || request.remove_monopole;
  }

  /// A map that is ready to transform. It lasts until the next call.
  [[nodiscard]] Vector<double> clean_map(Index entry);

  [[nodiscard]] Batch<sphere::Complex> const& alm() const { return alm_; }

  /// Of each map, once it has been cleaned.
  [[nodiscard]] std::vector<sphere::CleaningResult> const& cleanings() const { return cleanings_; }

  /// The error of an entry's coefficients by direct sums, as the adjoint of its map.
  [[nodiscard]] double adjoint_error(sphere::DirectSum const& direct, Index entry);

  /// The same for the last step of an analysis. `before` takes one step fewer, or as many if it converges; it is null
  /// if there was only a quadrature.
  [[nodiscard]] double analysis_error(sphere::DirectSum const& direct, Index entry, sphere::Transform& transform,
                                      std::vector<double> const& weights, sphere::Analysis* before);

 private:
  Context const* context_;
  sphere::Cleaning cleaning_;
  Batch<double> maps_;
  std::optional<Batch<double>> copy_;
  Batch<sphere::Complex> alm_;
  std::vector<sphere::CleaningResult> cleanings_;
};

}  // namespace quadriga::app::sht
