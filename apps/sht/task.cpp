#include "apps/sht/task.hpp"

#include <algorithm>

#include "apps/sht/batch_output.hpp"
#include "apps/sht/grouping.hpp"

namespace quadriga::app::sht {
namespace {

/// Goes from an entry's first double to its last, and so never cuts a complex number.
Vector<double> entries_of(Vector<double> const& all, Index count, Index from, Index some) {
  Index const size = length(all) / count;
  return slice(all, from * size, some * size);
}

template <class Host, class T>
std::vector<Host> fetch_as(Context const& context, Vector<T> const& values) {
  auto host = context.comm().agree([&] { return std::vector<Host>(values.size()); });
  copy(context.exec(), std::span(reinterpret_cast<T*>(host.data()), host.size()), values);
  context.exec().fence();
  return host;
}

/// Throws InputError for a batch whose items could not be counted.
void require_storable_size(io::SkyLayout const& layout) {
  constexpr Index most_items = Index{1} << 56;
  Index const most = std::min(most_entries, most_items / std::max(layout.grid.pixels(), layout.band.size()));
  if (layout.entries() <= most) return;
  throw InputError("a batch of " + std::to_string(layout.entries()) + " is past the limit, which is " +
                   std::to_string(most) + " at this size");
}

void report_layout(Summary& summary, io::SkyLayout const& layout) {
  summary.set("grid", layout.grid.name()).set("lmax", layout.band.lmax()).set("mmax", layout.band.mmax());
  summary.set("spin", layout.components.spin()).set("components", layout.components.count());
  if (!layout.labels.frame.empty()) summary.set("coordsys", layout.labels.frame);
  summary.set("batch", layout.entries()).set("pixels", layout.grid.pixels()).set("coefficients", layout.band.size());
}

class TaskRun {
 public:
  TaskRun(Job& job, Request const& request, Task& task)
      : job_(job),
        context_(job.context()),
        task_(task),
        shape_(task.shape()),
        entries_(shape_.layout.entries()),
        input_(std::filesystem::path(request.input).filename().string()),
        output_(job, request, task),
        stores_(output_.stores() || !job.options().plot.empty()),
        progress_(job.progress("percent")) {
    require_storable_size(shape_.layout);
    grouping_ = job.setup([&] { return choose_grouping(job, task, request.chunk, stores_); });
  }

  void run() {
    report_layout(job_.summary(), shape_.layout);
    done_ = output_.resume();
    start_columns();
    if (!job_.options().plot.empty() && (done_ == 0 || !plot_exists())) entry_to_draw_ = done_;
    sphere::BatchStream const stream = job_.setup([&] {
      task_.plan(grouping_.group);
      kept_ = context_.comm().agree(
          [&] { return zeros<double>(context_.exec(), "quadriga::sht::kept", grouping_.chunk * shape_.kept_size); });
      return sphere::BatchStream(context_, shape_.in_chunks_of(grouping_.chunk), shape_.loads, stores_);
    });
    sphere::BatchSteps steps;
    if (shape_.loads) {
      steps.load = [&](Index entry, std::span<double> input) { job_.read([&] { task_.load(entry, input); }); };
    }
    steps.work = [&](Index first, Index count, Vector<double> const& inputs, Vector<double> const& outputs) {
      return work({first, count, inputs, slice(kept_, 0, count * shape_.kept_size), outputs});
    };
    if (stores_) steps.store = [&](Index entry, std::span<double const> output) { store(entry, output); };
    double transfers = 0;
    do {
      transfers += stream.run(steps, started_at_ = done_);
    } while (done_ < entries_ && output_.checkpoint(done_));
    if (done_ == entries_) output_.commit();
    if (columns_) job_.writing([&] { columns_->commit_as(job_.destination(job_.options().output)); });
    if (drawn_) drawn_();
    if (done_ < entries_) return job_.report_progress(done_, entries_);

    task_.report();
    report_costs(transfers);
    report_verification();
  }

 private:
  /// A batch that goes to FITS is a few scalars, which become its columns. It is done in one run, as one map is.
  void start_columns() {
    io::Location const target = io::Location::parse(job_.options().output);
    if (entries_ == 1 || !output_.stores() || !io::names_fits(target)) return;
    if (done_ > 0) throw InputError(target.str() + ": a checkpoint can only be resumed into HDF5");
    job_.writing([&] { columns_.emplace(context_, target, shape_.layout, job_.options().command_line); });
  }

  template <class Visit>
  void for_each_group(Chunk const& chunk, Visit const& visit) const {
    for (Index from = 0; from < chunk.count; from += grouping_.group) {
      visit(chunk.part(from, std::min(grouping_.group, chunk.count - from)));
    }
  }

  void compute(Chunk const& chunk) {
    for_each_group(chunk, [&](Chunk const& group) {
      auto const show = [&](Index done, Index total) {
        progress_(100 * (group.first * total + group.count * done) / (entries_ * total), 100);
      };
      if (progress_ && group.first > 0) show(0, 1);
      task_.compute(group, progress_ ? Progress(show) : Progress());
    });
  }

  /// Returns how many entries it did before a checkpoint fell due.
  Index work(Chunk const& chunk) {
    Index const at_once = job_.options().repeat ? chunk.count : grouping_.group;
    for (Index from = 0; from < chunk.count; from += at_once) {
      if (done_ > started_at_ && !columns_ && output_.checkpoints().due()) return from;
      Chunk const part = chunk.part(from, std::min(at_once, chunk.count - from));
      work_through(part);
      done_ += part.count;
    }
    return chunk.count;
  }

  /// Timing the stages makes the host wait for each, so under --repeat that is a run of its own.
  void work_through(Chunk const& chunk) {
    job_.read([&] { task_.prepare(chunk); });
    bool const repeats = job_.options().repeat.has_value();
    if (repeats) job_.compute([&] { compute(chunk); });
    task_.measure(&costs_);
    repeats ? compute(chunk) : job_.compute([&] { compute(chunk); });
    task_.measure(nullptr);
    for_each_group(chunk, [&](Chunk const& group) { task_.inspect(group); });
    for (Index entry = 0; entry < chunk.count && job_.options().verify; ++entry) {
      Tally& tally = task_.tally;
      tally.error = std::max(tally.error, context_.comm().all_reduce(task_.error(chunk.part(entry, 1)), Reduce::max));
      tally.verified += 1;
    }
    task_.finish(chunk);
  }

  [[nodiscard]] bool plot_exists() const { return context_.comm().any(std::filesystem::exists(job_.options().plot)); }

  void store(Index entry, std::span<double const> output) {
    if (columns_) {
      job_.writing([&] { columns_->store(entry, output); });
    } else if (output_.stores()) {
      output_.store(entry, output);
    }
    if (entry != entry_to_draw_) return;
    std::string const title = input_ + (entries_ > 1 ? ", entry " + std::to_string(entry) : "");
    drawn_ = job_.writing([&] { return task_.draw(job_, title, output); });
  }

  void report_verification() {
    auto const verified = static_cast<Index>(task_.tally.verified);
    if (job_.options().verify && verified < entries_) {
      job_.summary().set("verified_entries", verified);
      job_.note(std::to_string(entries_ - verified) + " entries were computed without --verify, and are not checked");
    }
    if (verified == 0) return;
    job_.verify([&] {
      job_.summary().set("verification_error", task_.tally.error);
      return task_.tally.error <= task_.tolerance();
    });
  }

  void report_costs(double transfers) {
    auto const slowest = [&](double seconds) { return context_.comm().all_reduce(seconds, Reduce::max); };
    double const compute = job_.seconds().compute;
    transfers = slowest(transfers);
    Summary stages;
    stages.set("legendre", slowest(costs_.legendre_seconds)).set("fft", slowest(costs_.fft_seconds));
    stages.set("exchange", slowest(costs_.exchange_seconds)).set("transfer", transfers);
    job_.summary().set("chunk", grouping_.chunk).set("stage_seconds", stages);
    job_.summary().set("seconds_with_transfers", compute + transfers).set("gflops", 1e-9 * costs_.flops / compute);
  }

  Job& job_;
  Context const& context_;
  Task& task_;
  Task::Shape shape_;
  Index entries_;
  std::string input_;
  BatchOutput output_;
  std::optional<io::FitsMapWriter> columns_;
  bool stores_;  ///< Outputs come back to the host.
  Progress progress_;
  Grouping grouping_{};
  Vector<double> kept_;
  sphere::TransformCosts costs_;
  Index done_ = 0, started_at_ = 0;
  std::optional<Index> entry_to_draw_;
  Drawn drawn_;
};

}  // namespace

Chunk Chunk::part(Index from, Index some) const {
  return {first + from, some, entries_of(inputs, count, from, some), entries_of(kept, count, from, some),
          entries_of(outputs, count, from, some)};
}

ShareSizes::ShareSizes(Context const& context, io::SkyLayout const& layout)
    : map(layout.components.count() * sphere::LocalGrid(layout.grid, context.rank(), context.ranks()).size()),
      alm(2 * layout.components.count() * sphere::LocalBand(layout.band, context.rank(), context.ranks()).size()) {}

std::vector<double> fetch(Context const& context, Vector<double> const& values) {
  return fetch_as<double>(context, values);
}

std::vector<std::complex<double>> fetch(Context const& context, Vector<sphere::Complex> const& values) {
  return fetch_as<std::complex<double>>(context, values);
}

sphere::DirectSum direct_sum(Job& job, io::SkyLayout const& layout) {
  return {job.context().comm(), layout.grid, layout.band, job.options().seed, layout.components};
}

void run_task(Job& job, Request const& request, Task& task) { TaskRun(job, request, task).run(); }

}  // namespace quadriga::app::sht
