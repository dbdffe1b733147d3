// The operations that end in the synthesis of coefficients that are given or drawn: synthesis and simulate.
#include "quadriga/core/sphere/coefficients.hpp"
#include "quadriga/core/sphere/pipelines/task.hpp"

namespace quadriga::sphere::detail {
namespace {

/// Synthesises a chunk's inputs, or what it keeps.
class FromCoefficients : public Task {
 public:
  using Task::Task;

  [[nodiscard]] MemoryNeed memory_need(Index group) const override {
    return Transform::memory_need(context_, grid_, band_, transform_options(group));
  }
  void plan(Index group) override { transform_.emplace(context_, grid_, band_, transform_options(group)); }

 protected:
  [[nodiscard]] TransformOptions transform_options(Index group) const {
    return {.components = options_.components, .batch = group};
  }
  [[nodiscard]] Draw draw_for(Index entry) const { return {options_.seed, static_cast<std::uint64_t>(entry)}; }
};

class SynthesisTask final : public FromCoefficients {
 public:
  using FromCoefficients::FromCoefficients;

  [[nodiscard]] Sizes sizes() const override { return {alm_size_, 0, map_size_}; }

  void prepare(Chunk const& chunk) override {
    for (Index i = 0; i < chunk.count && !loads(); ++i) {
      randomize(context_, band_, draw_for(chunk.first + i), as_complex(chunk.part(i, 1).inputs), options_.components);
    }
  }

  void compute(Chunk const& group, Progress const&) override {
    transform_->synthesis(as_complex(group.inputs), group.outputs, group.count);
  }

  [[nodiscard]] double error(Chunk const& entry) override {
    auto const alm = fetch(as_complex(entry.inputs));
    return direct_sum().synthesis_error(alm, fetch(entry.outputs));
  }
};

class SimulationTask final : public FromCoefficients {
 public:
  using FromCoefficients::FromCoefficients;

  [[nodiscard]] Sizes sizes() const override { return {0, alm_size_, map_size_}; }

  void plan(Index group) override {
    FromCoefficients::plan(group);
    context_.comm().agree([&] { skies_.emplace(context_, band_, options_.model, options_.beam); });
  }

  void compute(Chunk const& group, Progress const&) override {
    skies_->draw(draw_for(group.first), as_complex(group.kept), group.count);
    transform_->synthesis(as_complex(group.kept), group.outputs, group.count);
  }

  [[nodiscard]] double error(Chunk const& entry) override {
    // A sky of a single mode exceeds this once in 10^8 draws, and a larger one far less often.
    constexpr double most_deviations = 24;
    DirectSum const direct = direct_sum();
    auto const alm = fetch(as_complex(entry.kept));
    double const deviation = direct.deviation(alm, options_.model.roots(band_.lmax()), options_.beam);
    result_.deviation = std::max(result_.deviation, deviation);
    if (deviation > most_deviations) return HUGE_VAL;
    return direct.synthesis_error(alm, fetch(entry.outputs));
  }

 private:
  std::optional<Skies> skies_;
};

}  // namespace

std::unique_ptr<Task> make_coefficient_task(Assignment const& assignment, PipelineResult& result) {
  if (assignment.options.operation == Operation::simulate) return std::make_unique<SimulationTask>(assignment, result);
  return std::make_unique<SynthesisTask>(assignment, result);
}

}  // namespace quadriga::sphere::detail
