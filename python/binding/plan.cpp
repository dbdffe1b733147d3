// The task "plan". The step "set_up" takes the options of `quadriga-sht analysis` and the counts "batch" and
// "polarised". "synthesis", "adjoint" and "analysis" take the array "input" and the count "entries", and fill the array
// "output", or else give one.
#include "apps/sht/report.hpp"
#include "python/binding/sky_parts.hpp"
#include "python/binding/sky_request.hpp"
#include "quadriga/core/sphere/analysis.hpp"

namespace quadriga::python {
namespace {

class PlanTask final : public Task {
 public:
  std::vector<std::string> define(std::string const& step, app::Options& options) override {
    if (step == "set_up") (command_ = sky_command("analysis"))->define(options);
    return {"fields", "scalars", "precision", "chunk", "mask", "remove-monopole", "seed", "verify"};
  }

  void run(std::string const& step, Call& call) override {
    if (step == "set_up") return set_up(call);
    bool const to_map = step == "synthesis";
    SkyPart const &from = to_map ? *coefficients_ : *pixels_, &to = to_map ? *pixels_ : *coefficients_;
    Index const entries = call.count("entries").value(), planes = entries * transform_->options().components.count();
    Array const& input = call.array("input");
    Array const output = call.find("output") != nullptr
                             ? call.array("output")
                             : call.answer.arrays["output"] = new_result(call, to.element(), {planes * to.whole()});
    if (call.context.comm().any(input.size() != planes * from.whole() || input.element != from.element() ||
                                output.size() != planes * to.whole() || output.element != to.element() ||
                                entries != call.context.comm().all_reduce(entries, Reduce::max)))
      throw InputError("an array does not have the size that the plan needs");
    Vector<double> const source = room(input, from, planes), target = room(output, to, planes);
    if (source.data() != input.data) from.take(call.exec, input, 0, source);
    if (to_map) {
      transform_->synthesis(viewed_as<sphere::Complex>(source), target, entries);
    } else if (step == "adjoint") {
      transform_->adjoint(source, viewed_as<sphere::Complex>(target), entries);
    } else {
      analyse(call, source, viewed_as<sphere::Complex>(target), entries);
    }
    if (target.data() != output.data) to.put(call.exec, target, output, 0, planes);
    if (to.is_split()) merge_ranks(call.context, output);
    call.exec.fence();
  }

 private:
  /// For the parts of an array's planes: the array itself, if they are that.
  static Vector<double> room(Array const& array, SkyPart const& part, Index planes) {
    Index const count = planes * part.own_doubles();
    return part.is_whole() && is_usable(array) ? Vector<double>(static_cast<double*>(array.data), count)
                                               : allocate<double>("quadriga::python::parts"_label, count);
  }

  void set_up(Call& call) {
    app::sht::Opened const opened = open_sky(call, command_->request());
    io::SkyLayout const& layout = opened.layout;
    call.job.setup([&] {
      transform_.emplace(
          call.context, layout.grid, layout.band,
          sphere::TransformOptions{.components = layout.components, .batch = call.count("batch").value()});
      pixels_.emplace(call.context, layout.grid, layout.ordering);
      coefficients_.emplace(call.context, layout.band, layout.band);
    });
    steps_ = sphere::analysis_steps(opened.options);
    if (call.arguments.local) {
      call.answer.arrays["local_pixels"] = to_array(call, pixels_->places(call.exec));
      call.answer.arrays["local_coefficients"] = to_array(call, coefficients_->places(call.exec));
      pixels_ = pixels_->as_given();
      coefficients_ = coefficients_->as_given();
    }
    call.datasets().write_whole("map_shape", {std::ssize(pixels_->shape())}, pixels_->shape());
    app::sht::report_layout(call.job, opened);
    call.job.summary().set("batch", transform_->options().batch);
  }

  void analyse(Call& call, Vector<double> const& maps, Vector<sphere::Complex> const& alm, Index entries) {
    if (!analysis_) analysis_.emplace(*transform_, steps_);
    sphere::AnalysisResult const result = analysis_->run(maps, alm, entries, call.job.progress("steps"));
    if (!result.converged)
      call.job.miss("iteration_limit",
                    "no convergence in " + std::to_string(result.iterations) + " steps; lower --lmax");
  }

  std::unique_ptr<app::sht::RequestCommand> command_;
  std::optional<sphere::Transform> transform_;
  sphere::AnalysisOptions steps_;
  std::optional<sphere::Analysis> analysis_;
  std::optional<SkyPart> pixels_, coefficients_;
};

}  // namespace

std::shared_ptr<Task> make_plan() { return std::make_shared<PlanTask>(); }

}  // namespace quadriga::python
