#include "apps/common/job.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "quadriga/core/runtime/stopwatch.hpp"

namespace quadriga::app {
namespace {

constexpr std::array traffic_counts{&Traffic::messages, &Traffic::bytes, &Traffic::collectives,
                                    &Traffic::collective_bytes};

}  // namespace

Job::Job(std::string program, Context const& context, CommonOptions const& options, Outcome& outcome)
    : program_(std::move(program)),
      context_(&context),
      options_(&options),
      outcome_(&outcome),
      meter_(stderr, errors_go_to_terminal()) {}

Job::~Job() { meter_.clear(); }

double Job::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - outcome_->start).count();
}

double Job::time(std::function<void()> const& work) {
  meter_.restart();
  double const seconds = wall_seconds(*context_, work);
  meter_.clear();
  return seconds;
}

void Job::compute(std::function<void()> const& work) {
  Traffic before, after;
  auto const counted = [&] {
    before = traffic_so_far();
    work();
    after = traffic_so_far();
  };
  double const written = seconds().write;
  double const all = options_->repeat ? median_seconds(*context_, *options_->repeat, counted) : time(counted);
  outcome_->seconds.compute += std::max(0.0, all - (seconds().write - written));
  for (auto const count : traffic_counts) outcome_->traffic.*count += after.*count - before.*count;
  meter_.clear();
}

void Job::plot(std::function<io::Chart()> const& make) {
  if (options_->plot.empty()) return;
  Communicator const& comm = comm_of(*context_);
  writing([&] {
    io::write_chart(comm, options_->plot, comm.agree([&] { return comm.rank() == 0 ? make() : io::Chart(); }));
  });
}

void Job::write(std::string const& output, std::function<void(io::ResultFile&)> const& fill) {
  if (output.empty()) return;
  writing([&] {
    io::ResultFile file(comm_of(*context_), io::Location::parse(output), options_->command_line);
    fill(file);
    file.commit();
  });
}

void Job::verify(std::function<bool()> const& check) {
  if (!options_->verify) return;
  bool const verified = comm_of(*context_).all(check());
  summary().set("verified", verified);
  if (!verified && !outcome_->missed_goal) miss("verification_failed", "the independent check rejects the result");
}

void Job::succeed(std::string status) { outcome_->status = std::move(status); }

void Job::miss(std::string status, std::string const& message) {
  outcome_->status = std::move(status);
  outcome_->missed_goal = true;
  note(message);
}

void Job::interrupt(std::string const& message) {
  outcome_->status = "interrupted";
  outcome_->interrupted = true;
  note(message);
}

void Job::finish() {
  Communicator const& comm = comm_of(*context_);
  for (auto const count : traffic_counts) {
    outcome_->traffic.*count = comm.all_reduce(outcome_->traffic.*count, Reduce::max);
  }
  if (comm.rank() != 0 || !outcome_->used_checkpoint || outcome_->interrupted || options_->checkpoints.named) return;
  std::error_code ignored;  // The result is safe, and a checkpoint that stays does no harm.
  std::filesystem::remove(options_->checkpoints.file, ignored);
}

void Job::note(std::string const& message) {
  std::vector<std::string>& notes = outcome_->notes;
  if (comm_of(*context_).rank() != 0 || std::ranges::find(notes, message) != notes.end()) return;
  notes.push_back(message);
  say(message);
}

void Job::say(std::string const& message) {
  if (comm_of(*context_).rank() != 0) return;
  meter_.clear();
  std::fprintf(stderr, "%s: %s\n", program_.c_str(), message.c_str());
}

Progress Job::progress(std::string units) {
  if (comm_of(*context_).rank() != 0) return {};
  return [this, units = std::move(units)](Index done, Index total) { meter_.update(done, total, units); };
}

}  // namespace quadriga::app
