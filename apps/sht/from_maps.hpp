#pragma once

#include <optional>

#include "apps/sht/inputs.hpp"
#include "apps/sht/task.hpp"
#include "quadriga/core/sphere/analysis.hpp"
#include "quadriga/core/sphere/fields.hpp"

namespace quadriga::app::sht {

/// A task that starts by cleaning maps and finding their coefficients, by an analysis or by the adjoint.
/// An entry's inputs are one map from each source.
class FromMaps : public Task {
 public:
  enum class Way { analysis, adjoint };

  FromMaps(Job& job, Request const& request, MapSources maps, Way way = Way::analysis);

  [[nodiscard]] MemoryNeed memory_need(Index group) const override;
  void plan(Index group) override;
  void load(Index entry, std::span<double> input) override;
  void prepare(Chunk const& chunk) override;
  void compute(Chunk const& group, Progress const& progress) override;
  void measure(sphere::TransformCosts* costs) override { transform_->measure(costs); }
  void inspect(Chunk const& group) override;
  [[nodiscard]] double error(Chunk const& entry) override;
  [[nodiscard]] double tolerance() const override;
  void finish(Chunk const& chunk) override;
  void report() override;

 protected:
  /// Where the coefficients of a chunk's maps go.
  [[nodiscard]] virtual Vector<sphere::Complex> alm(Chunk const& chunk) const { return as_complex(chunk.kept); }

  /// For outputs that are maps as the inputs are: they get the inputs' holes.
  void keep_holes() { keeps_holes_ = true; }

  /// With these doubles for each entry, beside its maps.
  [[nodiscard]] Shape shape_with(Index kept_size, Index output_size) const;

  [[nodiscard]] Job& job() const { return job_; }
  [[nodiscard]] io::SkyLayout const& layout() const { return maps_.layout; }
  [[nodiscard]] ShareSizes const& sizes() const { return sizes_; }
  [[nodiscard]] Index sources() const { return std::ssize(maps_.readers); }
  [[nodiscard]] sphere::Transform& transform() { return *transform_; }

 private:
  [[nodiscard]] bool loads() const;

  /// Whether cleaning changes what is still needed. Then it is part of the computation, and works on a copy.
  [[nodiscard]] bool alters_maps() const {
    return !request_.mask.empty() || request_.remove_monopole || (keeps_holes_ && loads());
  }
  [[nodiscard]] bool checks_a_step() const;
  [[nodiscard]] sphere::TransformOptions transform_options(Index group) const;

  /// Cleans each map of `maps` into `clean`. With `counted`, what it finds goes into the report.
  void clean_maps(Vector<double> const& maps, Vector<double> const& clean, Index count, bool counted);

  /// A group's maps, ready to transform. They last until the next call.
  Vector<double> ready(Chunk const& group, bool counted = false);

  double map_error(Vector<double> const& device_map, Vector<sphere::Complex> const& device_alm);

  Job& job_;
  Request const& request_;
  MapSources maps_;
  Way way_;
  bool keeps_holes_ = false;
  ShareSizes sizes_;
  sphere::AnalysisOptions options_;
  std::optional<io::MapFile> mask_file_;

  std::optional<sphere::Cleaning> cleaning_;
  std::optional<sphere::Transform> transform_;
  std::optional<sphere::Analysis> analysis_, step_before_;
  Vector<double> copies_;
};

}  // namespace quadriga::app::sht
