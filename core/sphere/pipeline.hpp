// Whole jobs on the sphere, from inputs on the host to outputs on the host, as quadriga-sht does them.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "quadriga/core/runtime/run_control.hpp"
#include "quadriga/core/sphere/grids/frames.hpp"
#include "quadriga/core/sphere/pipelines/bandpowers.hpp"
#include "quadriga/core/sphere/pipelines/costs.hpp"
#include "quadriga/core/sphere/pipelines/filters.hpp"
#include "quadriga/core/sphere/pipelines/spectra.hpp"

namespace quadriga {
class Context;
}

namespace quadriga::sphere {

/// What is made of each entry of a batch.
enum class Operation {
  synthesis,     ///< A map from coefficients.
  simulate,      ///< A Gaussian sky from PipelineOptions::model, with no input.
  adjoint,       ///< Coefficients from a map, by the adjoint of synthesis.
  analysis,      ///< Coefficients from a map.
  spectrum,      ///< The spectra_of() one map, or between two, each from degree 0 to lmax or in its `bins`.
  smooth,        ///< A map convolved with PipelineOptions::beam. It keeps the input's holes.
  wind,          ///< The four scalar maps of helmholtz_filters(), from a map of spin 1. See also `wind_parts`.
  inverse_wind,  ///< A map of spin 1, from two scalar inputs: its vorticity and its divergence.
  gradient,      ///< The eastward and the northward derivative of a scalar map.
  laplacian,
  inverse_laplacian,
  resample,  ///< The map on PipelineOptions::target.
  rotate,    ///< A map, turned by PipelineOptions::rotation.
  // These three use no grid.
  rotate_coefficients,
  evaluate,          ///< The values at PipelineData::points, from coefficients.
  evaluate_adjoint,  ///< Coefficients from such values.
};

[[nodiscard]] constexpr bool uses_grid(Operation operation) { return operation < Operation::rotate_coefficients; }

/// Where the entries come from and go. Each call has this rank's part of one entry, component after component, as
/// LocalGrid or LocalBand lays it out; a coefficient is two doubles. All ranks make the same calls in the same order.
struct PipelineData {
  using Input = std::function<void(Index entry, std::span<double> values)>;

  /// One, or two for cross spectra and `inverse_wind`. One that is missing or empty is drawn at random.
  std::vector<Input> inputs = {};
  /// Without it, nothing is copied back from the device.
  std::function<void(Index entry, std::span<double const> values)> output = {};
  /// Gives this rank's part of CleaningOptions::mask. It is called once, when the plan is known to fit in memory.
  std::function<std::vector<double>()> mask = {};
  /// The host memory that `output` takes for itself, in entries. The choice of the chunk leaves room for it.
  double output_copies = 0;
  /// The mask of the second input, if it has its own.
  std::function<std::vector<double>()> second_mask = {};
  /// This rank's, which may be any. They take the place of its pixels.
  std::vector<Point> points = {};
  /// What `inputs` and `output` are given is in device memory, in the order of the context's work.
  bool on_device = false;
};

/// For a caller that times a run. Each function is given the work of a stage, and must call it.
struct PipelineTimers {
  using Timer = std::function<void(std::function<void()> const& work)>;

  Timer prepare = {};    ///< Drawing and cleaning the inputs.
  Timer compute = {};    ///< With this, a run also measures PipelineResult::costs, and so waits for the device.
  bool repeats = false;  ///< `compute` calls its work several times. The costs then come from one more call.
};

/// Where a map is resampled to. The band is within that of the analysis.
struct ResamplingTarget {
  Grid grid;
  Band band;
};

struct PipelineOptions {
  Operation operation = Operation::analysis;
  Components components = {};
  Index entries = 1;

  Index iterations = 3;   ///< Of an analysis on HEALPix.
  bool converge = false;  ///< Take conjugate gradients to the least-squares fit instead, in up to 1000 steps.
  std::vector<double> ring_weights = {};  ///< As in AnalysisOptions.
  bool remove_monopole = false;
  double fill = 0;  ///< What a pixel without data is taken as.
  /// Of each ring's first pixel in the input, in radians. Output coefficients are turned to refer to longitude 0.
  double first_longitude = 0;

  Filters beam = {};  ///< One for each component. `smooth` needs it, and `simulate` and `bins` may have it.
  SkyModel model = {};
  double radius = 6.37122e6;  ///< For winds and derivatives. By default the Earth's in metres.

  std::uint64_t seed = 0;
  bool verify = false;  ///< Check every entry by direct sums.
  /// The entries that are on the device at a time. By default all, if they fit.
  std::optional<Index> chunk = {};
  bool may_pause = false;  ///< By default read no further ahead than one group of entries.
  PipelineTimers timers = {};

  std::optional<Bins> bins =
      {};  ///< Makes `spectrum` give MASTER bandpowers. Its maps may have holes only where masked.
  std::optional<Filters> second_beam = {};  ///< Of the second input, if that is not `beam`.
  std::optional<ResamplingTarget> target = {};
  EulerAngles rotation = {};
  double epsilon = 1e-10;  ///< As in EvaluationOptions.
  /// These add to the output of `wind`: the eastward and northward rotational and then divergent winds; and last, whole
  /// on every rank, the mean kinetic energy at each degree.
  bool wind_parts = false, wind_energy = false;
  bool refuses_holes = false;  ///< A pixel without data that no mask takes out is an InputError.
};

struct AnalysisOptions;  // Its header needs Kokkos, and this one does not.

/// The steps that a pipeline with these options takes in an analysis.
[[nodiscard]] AnalysisOptions analysis_steps(PipelineOptions const& options);

/// Of the entries that are done, those of earlier runs included. All but the times are the same on every rank.
struct PipelineResult {
  Index done = 0;
  Index iterations = 0;  ///< These three are the worst of any analysis.
  bool converged = true;
  double residual = 0;
  Index unseen_pixels = 0;
  double monopole = NAN;  ///< What was subtracted from the first map.
  double deviation = 0;   ///< The largest DirectSum::deviation() of a simulated sky that was verified.
  Index verified = 0;     ///< Entries.
  double error = 0;       ///< The largest of those. They are right if it is at most `tolerance`.
  double tolerance = 0;
  TransformCosts costs = {};    ///< Of this run.
  double transfer_seconds = 0;  ///< That this rank waited for copies, in this run.
  double condition = 0;         ///< Decoupling::condition() of a spectrum with `bins`.
};

/// A plan for one operation on a batch. A batch that does not fit on the device goes through in chunks.
/// All is collective.
class Pipeline {
 public:
  /// The numbers in the one array that a run saves, "progress". The first is PipelineResult::done.
  static constexpr Index saved_numbers = 9;

  /// Throws InputError on every rank if the options make no sense, or if one entry or the `chunk` does not fit.
  Pipeline(Context const& context, Grid const& grid, Band const& band, PipelineData data, PipelineOptions options = {});
  Pipeline(Pipeline&&) noexcept;
  ~Pipeline();

  /// The result is valid until the next run. Progress is in percent. A run saves only once all the entries that are
  /// done have gone to the output, and the state does not hold them.
  PipelineResult const& run(RunControl const& control = {});
  void save(CheckpointWriter& writer) const;

  [[nodiscard]] Index chunk() const;

  /// Decoupling::window() of a spectrum with `bins`. Throws InputError for any other pipeline.
  [[nodiscard]] std::vector<double> window(Index to, Index from) const;

  /// Whether a lack of memory decided the chunk.
  [[nodiscard]] bool short_of_memory() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace quadriga::sphere
