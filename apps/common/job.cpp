#include "apps/common/job.hpp"

#include <algorithm>
#include <cstdio>

#include "quadriga/core/runtime/stopwatch.hpp"

namespace quadriga::app {

Job::Job(std::string program, Context const& context, CommonOptions const& options, Outcome& outcome)
    : program_(std::move(program)),
      context_(&context),
      options_(&options),
      outcome_(&outcome),
      meter_(stderr, errors_go_to_terminal()) {}

Job::~Job() { meter_.clear(); }

double Job::time(std::function<void()> const& work) {
  meter_.restart();
  double const seconds = wall_seconds(*context_, work);
  meter_.clear();
  return seconds;
}

void Job::compute(std::function<void()> const& work) {
  outcome_->seconds.compute += options_->repeat ? median_seconds(*context_, *options_->repeat, work) : time(work);
  meter_.clear();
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

void Job::note(std::string const& message) {
  if (comm_of(*context_).rank() != 0) return;
  meter_.clear();
  std::fprintf(stderr, "%s: %s\n", program_.c_str(), message.c_str());
}

Progress Job::progress(std::string units) {
  if (comm_of(*context_).rank() != 0) return {};
  return [this, units = std::move(units)](Index done, Index total) { meter_.update(done, total, units); };
}

}  // namespace quadriga::app
