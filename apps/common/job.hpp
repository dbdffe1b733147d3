#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "apps/common/caller.hpp"
#include "apps/common/common_options.hpp"
#include "apps/common/progress_meter.hpp"
#include "apps/common/stop_signals.hpp"
#include "apps/common/summary.hpp"
#include "quadriga/core/comm/traffic.hpp"
#include "quadriga/core/runtime/run_control.hpp"
#include "quadriga/io/hdf5/result_file.hpp"
#include "quadriga/io/plot/chart.hpp"

namespace quadriga {
class Context;
}

namespace quadriga::app {

/// Wall time of each stage of a run, on the slowest rank and with device work included.
struct Seconds {
  double read = 0, setup = 0, compute = 0, write = 0;
};

/// How a run ended.
struct Outcome {
  std::string status = "ok";
  bool missed_goal = false, interrupted = false;
  std::string miss;                  ///< The note that says why the goal was missed.
  bool kept_work = false;            ///< The run failed, but its summary describes something that it has saved.
  std::filesystem::path checkpoint;  ///< The file of the one that was read or written.
  std::string diversions;            ///< Says which results had to go under other names.
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  Seconds seconds;
  Traffic traffic;  ///< Of the compute stage. At the end, the most of any rank.
  Summary summary;
  std::string tables;              ///< For people, who get them below the summary.
  std::vector<std::string> notes;  ///< In a program, only rank 0 has them.
};

/// What a command runs with: the context, the common options, timed stages, and the ways to report.
class Job {
 public:
  Job(std::string program, Context const& context, CommonOptions const& options, Outcome& outcome,
      Caller* caller = nullptr);
  Job(Job const&) = delete;
  Job& operator=(Job const&) = delete;
  ~Job();

  [[nodiscard]] Context const& context() const { return *context_; }
  [[nodiscard]] CommonOptions const& options() const { return *options_; }

  /// Null in a program.
  [[nodiscard]] Caller* caller() const { return caller_; }

  /// Rank 0's summary is the one that is printed.
  [[nodiscard]] Summary& summary() { return outcome_->summary; }

  /// Lines that are printed below the summary, unless that is JSON.
  void add_table(std::string const& lines) { outcome_->tables += "\n" + lines; }

  /// The times so far.
  [[nodiscard]] Seconds const& seconds() const { return outcome_->seconds; }

  /// Seconds since the program started, on this rank.
  [[nodiscard]] double elapsed() const;

  /// These run `work`, add its time to the stage, and return its result. Collective.
  template <class Work>
  auto read(Work&& work) {
    return timed(outcome_->seconds.read, work);
  }
  template <class Work>
  auto setup(Work&& work) {
    return timed(outcome_->seconds.setup, work);
  }

  /// For a writer of its own, such as one of FITS. For HDF5, see write().
  template <class Work>
  auto writing(Work&& work) {
    TerminationDelay const delay(TerminationDelay::patient);
    return timed(outcome_->seconds.write, work);
  }

  /// Runs the whole computation: once, or under --repeat N once to warm up and then N times, keeping the median time.
  /// So `work` starts from scratch each time. Reading or writing a checkpoint counts for those stages. Collective.
  void compute(std::function<void()> const& work);

  /// For a computation that times itself, as a benchmark does.
  void computed(double seconds) { outcome_->seconds.compute += seconds; }

  /// If there is an --output, has `fill` write the result and commits it. Collective.
  void write(std::function<void(io::ResultFile&)> const& fill) { write(options_->output, fill); }

  /// The same for another output, unless its name is empty.
  void write(std::string const& output, std::function<void(io::ResultFile&)> const& fill);

  /// The two halves of write(), for a result that stays open. Collective.
  [[nodiscard]] std::unique_ptr<io::ResultFile> create(io::Location const& target);
  void commit(io::ResultFile& file);

  /// Where a writer of its own is to put a whole file: at `target`, unless something has come there during the run
  /// that may not be replaced. Collective.
  [[nodiscard]] std::filesystem::path destination(std::filesystem::path const& target);

  /// If there is a --plot, has rank 0 make the chart, and writes it. Collective.
  void plot(std::function<io::Chart()> const& make);

  /// Under --verify, runs `check` and reports its verdict. It is false if it is false on any rank. Collective.
  void verify(std::function<bool()> const& check);

  /// Names the outcome of a run that exits 0.
  void succeed(std::string status);

  /// Names the outcome of a run that missed its goal and exits 1, and tells the user why and what to try.
  void miss(std::string status, std::string const& message);

  [[nodiscard]] bool has_missed() const { return outcome_->missed_goal; }

  /// Says in the summary how much of a batch an interrupted run has done.
  void report_progress(Index done, Index total) { summary().set("done", done).set("remaining", total - done); }

  /// For a run that is about to fail, but has saved what it found: the summary is printed beside the error.
  void keep_summary() { outcome_->kept_work = true; }

  /// For Checkpoints: one was read or written, and the run stops with one.
  void used_checkpoint(std::filesystem::path const& file) { outcome_->checkpoint = file; }
  void interrupt(std::string const& message);

  /// Once the command has run: totals the traffic, and removes a spent checkpoint that the user did not name.
  /// Throws InputError if a result had to go under another name. Collective.
  void finish();

  /// Prints a line on standard error, from rank 0.
  void say(std::string const& message);

  /// Says an assumption or a warning once, and lists it among the summary's notes.
  void note(std::string const& message);

  /// Shows the progress of long work, counted in `units`, from rank 0.
  [[nodiscard]] Progress progress(std::string units);

 private:
  /// Seconds on the slowest rank.
  double time(std::function<void()> const& work);

  [[nodiscard]] std::optional<std::string> objection(io::Location const& target) const;
  void record(io::Diversion const& diversion);

  template <class Work>
  auto timed(double& seconds, Work& work) {
    if constexpr (std::is_void_v<decltype(work())>) {
      seconds += time(work);
    } else {
      std::optional<decltype(work())> result;
      seconds += time([&] { result.emplace(work()); });
      return std::move(*result);
    }
  }

  std::string program_;
  Context const* context_;
  CommonOptions const* options_;
  Outcome* outcome_;
  Caller* caller_;
  ProgressMeter meter_;
};

}  // namespace quadriga::app
