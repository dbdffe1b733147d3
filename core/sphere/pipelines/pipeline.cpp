// The one way in which every batch goes through the device.
#include "quadriga/core/sphere/pipeline.hpp"

#include "quadriga/core/runtime/checkpoint.hpp"
#include "quadriga/core/sphere/analysis.hpp"
#include "quadriga/core/sphere/pipelines/grouping.hpp"

namespace quadriga::sphere {
namespace {

/// Throws InputError for inputs that the operation does not take. It leaves one, perhaps empty, for each that it does.
detail::Assignment checked_assignment(detail::Assignment assignment) {
  PipelineOptions const& options = assignment.options;
  auto& inputs = assignment.data.inputs;
  Operation const operation = options.operation;
  bool const takes_two = operation == Operation::spectrum || operation == Operation::inverse_wind;
  std::size_t const most = operation == Operation::simulate ? 0 : takes_two ? 2 : 1;
  if (inputs.size() > most) throw InputError("this operation takes at most " + std::to_string(most) + " inputs");
  if (inputs.empty() && most > 0) inputs.emplace_back();
  if (operation == Operation::inverse_wind) inputs.resize(2);
  if (assignment.data.second_mask && inputs.size() < 2) throw InputError("a second mask needs a second map");
  if (options.entries < 1 || options.chunk.value_or(1) < 1) throw InputError("a batch or chunk has at least one entry");
  if (operation == Operation::smooth && std::ssize(options.beam) != options.components.count()) {
    throw InputError("smoothing needs a beam with one filter for each component");
  }
  if (operation == Operation::wind && (options.components.spin() != 1 || options.components.count() != 2)) {
    throw InputError("a wind has the two components of a field of spin 1");
  }
  bool const takes_scalars = operation == Operation::inverse_wind || operation == Operation::gradient ||
                             operation == Operation::laplacian || operation == Operation::inverse_laplacian;
  if (takes_scalars && options.components.count() != 1)
    throw InputError("derivatives and their inverses are of scalars");
  if (operation == Operation::resample && !options.target) throw InputError("resampling needs a target");
  if (assignment.data.on_device && options.first_longitude != 0)
    throw InputError("maps on the device start at longitude 0");
  return assignment;
}

std::unique_ptr<detail::Task> make_task(detail::Assignment const& assignment, PipelineResult& result) {
  switch (assignment.options.operation) {
    case Operation::synthesis:
    case Operation::simulate:
      return detail::make_coefficient_task(assignment, result);
    case Operation::adjoint:
    case Operation::analysis:
    case Operation::spectrum:
      return detail::make_analysis_task(assignment, result);
    case Operation::rotate_coefficients:
    case Operation::evaluate:
    case Operation::evaluate_adjoint:
      return detail::make_gridless_task(assignment, result);
    default:
      return detail::make_map_task(assignment, result);
  }
}

void run_stage(PipelineTimers::Timer const& timer, std::function<void()> const& work) { timer ? timer(work) : work(); }

}  // namespace

AnalysisOptions analysis_steps(PipelineOptions const& options) {
  constexpr Index most_steps_to_converge = 1000;
  return {.iterations = options.converge ? most_steps_to_converge : options.iterations,
          .converge = options.converge,
          .ring_weights = options.ring_weights};
}

class Pipeline::Implementation {
 public:
  using Chunk = detail::Chunk;

  explicit Implementation(detail::Assignment assignment)
      : assignment_(checked_assignment(std::move(assignment))),
        context_(assignment_.context),
        options_(assignment_.options),
        task_(make_task(assignment_, result_)),
        sizes_(task_->sizes()),
        grouping_(detail::choose_grouping(assignment_, *task_)) {
    task_->plan(grouping_.group);
    kept_ = context_.comm().agree(
        [&] { return zeros<double>(context_.exec(), "quadriga::sphere::kept", grouping_.chunk * sizes_.kept); });
    stream_.emplace(context_, BatchShape{options_.entries, grouping_.chunk, sizes_.input, sizes_.output},
                    task_->loads() && !assignment_.data.on_device,
                    assignment_.data.output && !assignment_.data.on_device);
  }

  [[nodiscard]] detail::Task const& task() const { return *task_; }
  [[nodiscard]] detail::Grouping const& grouping() const { return grouping_; }

  PipelineResult const& run(RunControl const& control) {
    result_ = {.tolerance = task_->tolerance()};
    control.restore([&](CheckpointReader& reader) { restore(reader); });
    result_.condition = task_->condition();
    control.drive([&](Pause const& interrupt) { return advance(control.progress, interrupt); },
                  [&](CheckpointWriter& writer) { save(writer); });
    return result_;
  }

  void save(CheckpointWriter& writer) const {
    PipelineResult const& r = result_;
    writer.write_whole<double>("progress", {saved_numbers},
                               {double(r.done), double(r.iterations), double(!r.converged), r.residual,
                                double(r.unseen_pixels), r.monopole, r.deviation, double(r.verified), r.error});
  }

 private:
  void restore(CheckpointReader const& reader) {
    auto const saved = reader.read<double>("progress", 0, saved_numbers);
    auto const count = [&](double number, double most) {
      if (!(number >= 0 && number <= most) || number != std::floor(number)) reader.refuse("progress");
      return static_cast<Index>(number);
    };
    auto const entries = static_cast<double>(options_.entries);
    result_ = {.done = count(saved[0], entries),
               .iterations = count(saved[1], 0x1p62),
               .converged = saved[2] == 0,
               .residual = saved[3],
               .unseen_pixels = count(saved[4], 0x1p62),
               .monopole = saved[5],
               .deviation = saved[6],
               .verified = count(saved[7], entries),
               .error = saved[8],
               .tolerance = task_->tolerance()};
  }

  bool advance(Progress const& progress, Pause const& pause) {
    Index const start = result_.done;
    auto const load = [&](Index entry, std::span<double> values) {
      auto const& inputs = assignment_.data.inputs;
      std::size_t const size = values.size() / inputs.size();
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i]) inputs[i](entry, values.subspan(i * size, size));
      }
    };
    auto const store = [&](Index entry, std::span<double const> output) { task_->store(entry, output); };
    bool const on_device = assignment_.data.on_device;
    auto const work = [&](Index first, Index count, Vector<double> const& inputs, Vector<double> const& outputs) {
      Chunk const chunk{first, count, inputs, slice(kept_, 0, count * sizes_.kept), outputs};
      Index const at_once = options_.timers.repeats ? count : grouping_.group;
      for (Index from = 0; from < count; from += at_once) {
        if (result_.done > start && pause()) return from;
        Chunk const part = chunk.part(from, std::min(at_once, count - from));
        for (Index i = 0; i < part.count && on_device && task_->loads(); ++i)
          load(part.first + i, {part.part(i, 1).inputs.data(), std::size_t(sizes_.input)});
        work_through(part, progress);
        for (Index i = 0; i < part.count && on_device && assignment_.data.output; ++i)
          store(part.first + i, {part.part(i, 1).outputs.data(), std::size_t(sizes_.output)});
      }
      return count;
    };
    BatchSteps steps;
    steps.work = std::cref(work);
    if (task_->loads() && !on_device) steps.load = std::cref(load);
    if (assignment_.data.output && !on_device) steps.store = std::cref(store);
    result_.transfer_seconds += stream_->run(steps, start);
    return result_.done == options_.entries;
  }

  template <class Visit>
  void for_each_group(Chunk const& chunk, Visit const& visit) const {
    for (Index from = 0; from < chunk.count; from += grouping_.group) {
      visit(chunk.part(from, std::min(grouping_.group, chunk.count - from)));
    }
  }

  /// Measuring the costs makes the host wait for each stage, so where the work is repeated that is a run of its own.
  void work_through(Chunk const& chunk, Progress const& progress) {
    auto const compute = [&] {
      for_each_group(chunk, [&](Chunk const& group) {
        auto const show = [&](Index done, Index total) {
          progress(100 * (group.first * total + group.count * done) / (options_.entries * total), 100);
        };
        if (progress && group.first > 0) show(0, 1);
        task_->compute(group, progress ? Progress(std::cref(show)) : Progress());
      });
    };
    PipelineTimers const& timers = options_.timers;
    run_stage(timers.prepare, [&] { task_->prepare(chunk); });
    if (timers.repeats) run_stage(timers.compute, std::cref(compute));
    if (timers.compute) task_->measure(&result_.costs);
    timers.repeats ? compute() : run_stage(timers.compute, std::cref(compute));
    task_->measure(nullptr);
    for_each_group(chunk, [&](Chunk const& group) { task_->inspect(group); });
    for (Index entry = 0; entry < chunk.count && options_.verify; ++entry) {
      double const error = context_.comm().all_reduce(task_->error(chunk.part(entry, 1)), Reduce::max);
      result_.error = std::max(result_.error, error);
      ++result_.verified;
    }
    task_->finish(chunk);
    result_.done += chunk.count;
  }

  detail::Assignment assignment_;
  Context const& context_;
  PipelineOptions const& options_;
  PipelineResult result_;
  std::unique_ptr<detail::Task> task_;
  detail::Task::Sizes sizes_;
  detail::Grouping grouping_;
  Vector<double> kept_;
  std::optional<BatchStream> stream_;
};

Pipeline::Pipeline(Context const& context, Grid const& grid, Band const& band, PipelineData data,
                   PipelineOptions options)
    : implementation_(std::make_unique<Implementation>(
          detail::Assignment{context, grid, band, std::move(data), std::move(options)})) {}
Pipeline::Pipeline(Pipeline&&) noexcept = default;
Pipeline::~Pipeline() = default;

PipelineResult const& Pipeline::run(RunControl const& control) { return implementation_->run(control); }
void Pipeline::save(CheckpointWriter& writer) const { implementation_->save(writer); }
std::vector<double> Pipeline::window(Index to, Index from) const { return implementation_->task().window(to, from); }
Index Pipeline::chunk() const { return implementation_->grouping().chunk; }
bool Pipeline::short_of_memory() const { return implementation_->grouping().short_of_memory; }

}  // namespace quadriga::sphere
