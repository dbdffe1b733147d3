#include "apps/common/checkpoints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "quadriga/io/file_signature.hpp"
#include "quadriga/io/generator.hpp"

namespace quadriga::app {
namespace {

bool is_present(io::Location const& location) {
  std::error_code unknown;
  if (!std::filesystem::exists(location.file, unknown)) return false;
  io::Location parent{location.file};
  for (auto const& part : std::filesystem::path(location.object).relative_path()) {
    if (!io::Hdf5Object(parent).contains(part)) return false;
    parent = parent / part;
  }
  return true;
}

void require_same_problem(io::Hdf5Object const& checkpoint, Summary const& problem) {
  std::string const name = checkpoint.location().str();
  std::optional<std::string> const stored = checkpoint.text_attribute("problem");
  if (!stored) throw InputError(name + ": is not a checkpoint; name another --checkpoint");
  if (checkpoint.integer_attribute("format_version") > io::format_version) {
    throw InputError(name + ": was written by a later version, whose checkpoints this one cannot read");
  }
  if (auto const difference = problem.difference_from(*stored)) {
    throw InputError(fmt::format("{}: is a checkpoint of another problem: {}; remove it, or name another --checkpoint",
                                 name, *difference));
  }
}

}  // namespace

Checkpoints::Checkpoints(Job& job, Summary problem_of_command, std::vector<std::string> files)
    : job_(job),
      options_(job.options().checkpoints),
      location_(io::Location::parse(options_.file)),
      unread_files_(std::move(files)),
      last_conference_(job.elapsed()),
      last_save_(job.elapsed()) {
  problem_.set("command", job.options().command_name).append(problem_of_command);
  if (options_.expected) job.read([&] { problem(); });
  if (!job.options().repeat) delay_.emplace();
}

Summary const& Checkpoints::problem() {
  Communicator const& comm = comm_of(job_.context());
  for (std::size_t i = 0; i < unread_files_.size(); ++i) {
    std::string const& name = unread_files_[i];
    if (name.empty() || io::Generator::is_named_by(name)) continue;
    io::Location const input = io::Location::parse(name);
    std::string signature = comm.agree([&] { return comm.rank() == 0 ? io::file_signature(input.file) : ""; });
    comm.broadcast(signature, 0);
    problem_.set(fmt::format("input {}", i + 1), signature + (input.names_object() ? ", " + input.object : ""));
  }
  unread_files_.clear();
  return problem_;
}

std::optional<io::Hdf5Object> Checkpoints::resume() {
  if (!options_.resume) return std::nullopt;
  Communicator const& comm = comm_of(job_.context());
  bool const present = comm.any(comm.agree([&] { return is_present(location_); }));
  job_.summary().set("resumed", present);
  job_.note(present ? "going on from " + location_.str() : "there is no " + location_.str() + ", so starting afresh");
  if (!present) return std::nullopt;
  job_.used_checkpoint();
  return comm.agree([&] {
    io::Hdf5Object checkpoint(location_);
    require_same_problem(checkpoint, problem_);
    return checkpoint;
  });
}

void Checkpoints::refuse_as_damaged() const {
  throw InputError(location_.str() + ": is damaged; remove it, or name another --checkpoint");
}

Checkpoints::Reason Checkpoints::own_reason(double now) const {
  if (stop_signal() != 0) return stop_signal() == SIGTERM ? Reason::termination : Reason::request;
  if (options_.time_limit && now >= *options_.time_limit) return Reason::time_limit;
  return options_.interval && now - last_save_ >= *options_.interval ? Reason::interval : Reason::none;
}

bool Checkpoints::due() {
  constexpr double short_time = 0.01;
  constexpr Index longest_stride = 16;
  if (job_.options().repeat) return false;
  if (reason_ != Reason::none) return true;
  if (++steps_ < stride_) return false;
  double const now = job_.elapsed();
  std::array<double, 2> state{static_cast<double>(own_reason(now)), now - last_conference_};
  comm_of(job_.context()).all_reduce(std::span<double>(state), Reduce::max);
  reason_ = static_cast<Reason>(static_cast<int>(state[0]));
  stride_ = state[1] < short_time ? std::min(2 * stride_, longest_stride) : std::max<Index>(stride_ / 4, 1);
  steps_ = 0;
  last_conference_ = now;
  return reason_ != Reason::none;
}

void Checkpoints::describe(io::ResultFile& file) { file.set_text("problem", problem().json()); }

bool Checkpoints::save(std::function<void(io::ResultFile&)> const& fill) {
  job_.write(options_.file, [&](io::ResultFile& file) {
    describe(file);
    fill(file);
  });
  return saved();
}

bool Checkpoints::saved() {
  job_.used_checkpoint();
  stopped_ = stopping();
  if (stopped_) {
    constexpr std::array causes{"the time limit", "SIGUSR1", "SIGTERM"};
    job_.summary().set("checkpoint", location_.str());
    job_.interrupt(fmt::format("stopped by {}; run again with --resume to go on from {}",
                               causes.at(static_cast<int>(reason_) - static_cast<int>(Reason::time_limit)),
                               location_.str()));
  }
  reason_ = Reason::none;
  last_save_ = job_.elapsed();
  return !stopped_;
}

}  // namespace quadriga::app
