#include "apps/common/job.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "apps/common/outputs.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"
#include "quadriga/io/files/file_names.hpp"

namespace quadriga::app {
namespace {

constexpr std::array traffic_counts{&Traffic::messages,
                                    &Traffic::bytes,
                                    &Traffic::received_messages,
                                    &Traffic::received_bytes,
                                    &Traffic::collectives,
                                    &Traffic::collective_bytes,
                                    &Traffic::received_collective_bytes};

bool shows_a_bar() {
  static bool const terminal = errors_go_to_terminal();
  return terminal;
}

}  // namespace

Job::Job(std::string program, Context const& context, CommonOptions const& options, Outcome& outcome, Caller* caller)
    : program_(std::move(program)),
      context_(&context),
      options_(&options),
      outcome_(&outcome),
      caller_(caller),
      meter_(stderr, shows_a_bar()) {}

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
  double const in_files = seconds().read + seconds().write;
  double const all = options_->repeat ? median_seconds(*context_, *options_->repeat, counted) : time(counted);
  outcome_->seconds.compute += std::max(0.0, all - (seconds().read + seconds().write - in_files));
  for (auto const count : traffic_counts) outcome_->traffic.*count += after.*count - before.*count;
  meter_.clear();
}

void Job::plot(std::function<io::Chart()> const& make) {
  if (options_->plot.empty()) return;
  Communicator const& comm = comm_of(*context_);
  writing([&] {
    io::Chart const chart = comm.agree([&] { return comm.rank() == 0 ? make() : io::Chart(); });
    io::write_chart(comm, destination(options_->plot), chart);
  });
}

void Job::write(std::string const& output, std::function<void(io::ResultFile&)> const& fill) {
  if (output.empty()) return;
  writing([&] {
    auto const file = create(io::Location::parse(output));
    fill(*file);
    commit(*file);
  });
}

std::optional<std::string> Job::objection(io::Location const& target) const {
  return options_->overwrite ? std::nullopt : loss_at(target);
}

void Job::record(io::Diversion const& diversion) {
  std::string& all = outcome_->diversions;
  all += (all.empty() ? "" : "; ") + diversion.cause + "; that came during the run and is kept, so the result is in " +
         diversion.place.str();
}

std::unique_ptr<io::ResultFile> Job::create(io::Location const& target) {
  io::WriteOptions how;
  how.objection = [this](io::Location const& place) { return objection(place); };
  return std::make_unique<io::ResultFile>(comm_of(*context_), target, options_->command_line, std::move(how));
}

void Job::commit(io::ResultFile& file) {
  if (auto const diversion = file.commit()) record(*diversion);
}

std::filesystem::path Job::destination(std::filesystem::path const& target) {
  Communicator const& comm = comm_of(*context_);
  std::string cause = comm.agree([&] { return comm.rank() == 0 ? objection({target}).value_or("") : std::string(); });
  comm.broadcast(cause, 0);
  if (cause.empty()) return target;
  std::string spare = io::spare_name(target).string();
  comm.broadcast(spare, 0);
  record({{spare}, cause});
  return spare;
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
  outcome_->miss = message;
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
  if (comm.rank() == 0 && !outcome_->checkpoint.empty() && !outcome_->interrupted && !options_->checkpoints.named) {
    std::error_code ignored;  // The result is safe, and a checkpoint that stays does no harm.
    std::filesystem::remove(outcome_->checkpoint, ignored);
  }
  // At the start, the process that left them may not yet have been known to be dead.
  if (comm.rank() == 0) io::StagedFile::remove_leftovers(io::Location::parse(options_->checkpoints.file).file);
  if (!outcome_->diversions.empty()) throw InputError(outcome_->diversions);
}

void Job::note(std::string const& message) {
  std::vector<std::string>& notes = outcome_->notes;
  if ((comm_of(*context_).rank() != 0 && caller_ == nullptr) || std::ranges::find(notes, message) != notes.end())
    return;
  notes.push_back(message);
  if (caller_ == nullptr) say(message);
}

void Job::say(std::string const& message) {
  if (comm_of(*context_).rank() != 0) return;
  meter_.clear();
  std::fprintf(stderr, "%s: %s\n", program_.c_str(), message.c_str());
}

Progress Job::progress(std::string units) {
  if (comm_of(*context_).rank() != 0) return {};
  return [this, units = std::move(units)](Index done, Index total) {
    meter_.update(done, total, units);
    if (caller_ != nullptr) caller_->on_progress();
  };
}

}  // namespace quadriga::app
