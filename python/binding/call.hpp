// One step of a task: its arguments, the Job that the programs' code reports to, and its answer.
#pragma once

#include <chrono>

#include "apps/common/job.hpp"
#include "python/binding/runtime.hpp"

namespace quadriga::python {

class Call final : public app::Caller, private CheckpointWriter {
 public:
  Call(Turn& turn, Context const& place, Arguments const& given, app::CommonOptions const& common);

  /// Null if there is none of that name.
  [[nodiscard]] Array const* find(std::string const& name) const;
  [[nodiscard]] Array const& array(std::string const& name) const { return arguments.arrays.at(name); }
  [[nodiscard]] std::optional<Index> count(std::string const& name) const;
  [[nodiscard]] bool has_function(std::string const& name) const { return arguments.functions.contains(name); }

  /// Whether all ranks give and get whole arrays, of which each works on a part.
  [[nodiscard]] bool splits() const { return context.ranks() > 1 && !arguments.local; }

  /// This rank's part of a list of `size` items as it was given.
  [[nodiscard]] IndexRange own_range(Index size) const;

  /// Calls one of the caller's functions on this rank, once the device has finished.
  std::optional<Array> invoke(std::string const& name, Named<Array> const& given);

  [[nodiscard]] bool is_interrupted() override;
  void on_progress() override;
  [[nodiscard]] CheckpointWriter& datasets() override { return *this; }

  /// Completes the answer.
  [[nodiscard]] Answer finish();

  Context const& context;
  Exec const& exec;
  Arguments const& arguments;
  Answer answer;
  std::shared_ptr<app::Outcome> const outcome = std::make_shared<app::Outcome>();
  app::Job job;
  /// Whether an interruption may end the work by an exception, where one rank does it all. Else it waits for a pause.
  bool may_abandon = true;

 private:
  [[nodiscard]] Communicator const& comm() const override { return context.comm(); }
  void write_integer(std::string const& name, Index value) override { answer.counts[name] = value; }
  void write(std::string const& name, std::vector<Index> const& shape, Index first, Values values) override;

  Turn* turn_;
  std::chrono::steady_clock::time_point last_poll_ = outcome->start;
  bool interrupted_ = false;
};

class Task {
 public:
  virtual ~Task() = default;

  /// Declares the options of a step, and returns the names of those that do not apply to arrays in memory.
  virtual std::vector<std::string> define(std::string const& step, app::Options& options) = 0;
  virtual void run(std::string const& step, Call& call) = 0;

  std::shared_ptr<Ranks> ranks;
  app::CommonOptions common;  ///< They last from step to step, unless define() resets them.
  bool is_running = false;
};

[[nodiscard]] std::shared_ptr<Task> make_solver();
[[nodiscard]] std::shared_ptr<Task> make_graph();
[[nodiscard]] std::shared_ptr<Task> make_sky();
[[nodiscard]] std::shared_ptr<Task> make_plan();
[[nodiscard]] std::shared_ptr<Task> make_search();

}  // namespace quadriga::python
