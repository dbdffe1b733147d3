// The commands that end in the synthesis of coefficients that are read or drawn: synthesis and simulate.
#include "apps/sht/inputs.hpp"
#include "apps/sht/task.hpp"
#include "quadriga/core/sphere/coefficients.hpp"

namespace quadriga::app::sht {
namespace {

/// Synthesises a chunk's inputs, or what it keeps.
class FromCoefficients : public Task {
 public:
  FromCoefficients(Job& job, io::SkyLayout const& layout) : job_(job), layout_(layout), sizes_(job.context(), layout) {}

  [[nodiscard]] MemoryNeed memory_need(Index group) const override {
    return sphere::Transform::memory_need(job_.context(), layout_.grid, layout_.band, options(group));
  }
  void plan(Index group) override { transform_.emplace(job_.context(), layout_.grid, layout_.band, options(group)); }
  void measure(sphere::TransformCosts* costs) override { transform_->measure(costs); }
  [[nodiscard]] double tolerance() const override { return direct_sum(job_, layout_).tolerance(); }

 protected:
  [[nodiscard]] sphere::TransformOptions options(Index group) const {
    return {.components = layout_.components, .batch = group};
  }
  [[nodiscard]] sphere::Draw draw_for(Index entry) const {
    return {job_.options().seed, static_cast<std::uint64_t>(entry)};
  }

  Job& job_;
  io::SkyLayout layout_;
  ShareSizes sizes_;
  std::optional<sphere::Transform> transform_;
};

class Synthesis final : public FromCoefficients {
 public:
  Synthesis(Job& job, Input<io::CoefficientFile> const& input)
      : FromCoefficients(job, input.layout), file_(input.file) {}

  [[nodiscard]] Shape shape() const override { return {layout_, sizes_.alm, 0, sizes_.map, file_.has_value()}; }

  void load(Index entry, std::span<double> input) override { file_->read(layout_.band, entry, as_complex(input)); }

  void prepare(Chunk const& chunk) override {
    for (Index i = 0; i < chunk.count && !file_; ++i) {
      sphere::randomize(job_.context(), layout_.band, draw_for(chunk.first + i), as_complex(chunk.part(i, 1).inputs),
                        layout_.components);
    }
  }

  void compute(Chunk const& group, Progress const&) override {
    transform_->synthesis(as_complex(group.inputs), group.outputs, group.count);
  }

  [[nodiscard]] double error(Chunk const& entry) override {
    auto const alm = fetch(job_.context(), as_complex(entry.inputs));
    return direct_sum(job_, layout_).synthesis_error(alm, fetch(job_.context(), entry.outputs));
  }

 private:
  std::optional<io::CoefficientFile> file_;
};

class Simulation final : public FromCoefficients {
 public:
  Simulation(Job& job, ModelInput input) : FromCoefficients(job, input.layout), input_(std::move(input)) {}

  [[nodiscard]] Shape shape() const override { return {layout_, 0, sizes_.alm, sizes_.map, false}; }

  void plan(Index group) override {
    FromCoefficients::plan(group);
    job_.context().comm().agree([&] { skies_.emplace(job_.context(), layout_.band, input_.model, input_.beam); });
  }

  void compute(Chunk const& group, Progress const&) override {
    skies_->draw(draw_for(group.first), as_complex(group.kept), group.count);
    transform_->synthesis(as_complex(group.kept), group.outputs, group.count);
  }

  [[nodiscard]] double error(Chunk const& entry) override {
    // A sky of a single mode exceeds this once in 10^8 draws, and a larger one far less often.
    constexpr double most_deviations = 24;
    sphere::DirectSum const direct = direct_sum(job_, layout_);
    auto const alm = fetch(job_.context(), as_complex(entry.kept));
    double const deviation = direct.deviation(alm, input_.model.roots(layout_.band.lmax()), input_.beam);
    tally.deviation = std::max(tally.deviation, deviation);
    if (deviation > most_deviations) return HUGE_VAL;
    return direct.synthesis_error(alm, fetch(job_.context(), entry.outputs));
  }

  void report() override {
    if (job_.options().verify) job_.summary().set("spectrum_deviation", tally.deviation);
  }

 private:
  ModelInput input_;
  std::optional<sphere::Skies> skies_;
};

}  // namespace

void run_synthesis(Job& job, Request const& request) {
  Synthesis task(job, job.read([&] { return open_coefficients(job, request); }));
  run_task(job, request, task);
}

void run_simulate(Job& job, Request const& request) {
  Simulation task(job, job.read([&] { return open_model(job, request); }));
  run_task(job, request, task);
}

}  // namespace quadriga::app::sht
