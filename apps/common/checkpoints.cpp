#include "apps/common/checkpoints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>

#include "quadriga/io/files/checkpoint_file.hpp"
#include "quadriga/io/files/file_signature.hpp"
#include "quadriga/io/files/generator.hpp"
#include "quadriga/io/hdf5/checksums.hpp"

namespace quadriga::app {

Checkpoints::Checkpoints(Job& job, std::function<Summary()> describe, std::vector<std::string> files)
    : job_(job),
      options_(job.options().checkpoints),
      location_(io::Location::parse(options_.file)),
      describe_(std::move(describe)),
      files_(std::move(files)),
      last_conference_(job.elapsed()),
      last_save_(job.elapsed()) {
  if (options_.expected) job.setup([&] { problem(); });
  if (!job.options().repeat) delay_.emplace(TerminationDelay::brief);
}

Summary const& Checkpoints::problem() {
  if (problem_) return *problem_;
  Communicator const& comm = comm_of(job_.context());
  Summary whole;
  whole.set("command", job_.options().command_name).append(describe_());
  for (std::size_t i = 0; i < files_.size(); ++i) {
    if (files_[i].empty() || io::Generator::is_named_by(files_[i])) continue;
    io::Location const input = io::Location::parse(files_[i]);
    std::string signature = comm.agree([&] { return comm.rank() == 0 ? io::file_signature(input.file) : ""; });
    comm.broadcast(signature, 0);
    whole.set(fmt::format("input {}", i + 1), signature + (input.names_object() ? ", " + input.object : ""));
  }
  return problem_.emplace(std::move(whole));
}

std::optional<io::Hdf5Object> Checkpoints::resume(bool has_log) {
  Communicator const& comm = comm_of(job_.context());
  if (!options_.resume) {
    if (std::error_code absent;
        !options_.expected && comm.rank() == 0 && std::filesystem::exists(location_.file, absent)) {
      job_.note("starting afresh and leaving " + location_.str() + " as it is; --resume would go on from it");
    }
    return std::nullopt;
  }
  bool const present = comm.any(comm.agree([&] { return io::exists(location_); }));
  job_.summary().set("resumed", present);
  if (!present) {
    if (!has_log) job_.note("there is no checkpoint in " + location_.str() + ", so starting afresh");
    return std::nullopt;
  }
  Summary const& own = problem();
  io::Hdf5Object checkpoint = comm.agree([&] { return io::Hdf5Object(location_); });
  if (auto const difference = comm.agree([&] { return own.difference_from(io::problem_of(checkpoint)); })) {
    throw InputError(fmt::format("{}: is a checkpoint of another problem: {}; remove it, or name another --checkpoint",
                                 location_.str(), *difference));
  }
  if (auto const part = job_.read([&] { return io::find_damage(comm, checkpoint); })) {
    io::refuse_as_damaged(location_, *part);
  }
  job_.note("going on from " + location_.str());
  job_.used_checkpoint(location_.file);
  owned_ = true;
  return checkpoint;
}

RunControl Checkpoints::control(std::string units, bool has_log) {
  earlier_ = resume(has_log);
  return {job_.progress(std::move(units)), pause(), this};
}

bool Checkpoints::restore(Read const& read) {
  if (!earlier_) return false;
  io::Hdf5Reader reader(comm_of(job_.context()), *earlier_);
  job_.read([&] { read(reader); });
  earlier_.reset();
  return true;
}

Checkpoints::Reason Checkpoints::own_reason(double now) const {
  if (Caller* const caller = job_.caller()) return caller->is_interrupted() ? Reason::interruption : Reason::none;
  if (int const number = stop_signal(); number != 0) {
    return number == SIGTERM ? Reason::termination : number == SIGINT ? Reason::interruption : Reason::request;
  }
  if (options_.time_limit && now >= *options_.time_limit) return Reason::time_limit;
  bool const periodic = options_.interval && now - last_save_ >= *options_.interval && now >= next_try_;
  return periodic ? Reason::interval : Reason::none;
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
  // A step is waited for if it is likely to end, as those before it did, and the checkpoint after it always is.
  double const likely = std::min(TerminationDelay::brief + 2 * state[1], TerminationDelay::patient);
  if (delay_) delay_->extend(stopping() ? HUGE_VAL : likely);
  steps_ = 0;
  last_conference_ = now;
  return reason_ != Reason::none;
}

std::optional<std::string> Checkpoints::objection(io::Location const& place) const {
  if (!io::exists(place)) return std::nullopt;
  bool const may_replace = owned_ ? problem_ && !problem_->difference_from(io::problem_of(io::Hdf5Object(place)))
                                  : options_.expected && job_.options().overwrite;
  return may_replace ? std::nullopt : std::optional(place.str() + ": is not this run's checkpoint");
}

std::unique_ptr<io::ResultFile> Checkpoints::create() {
  std::string const description = problem().json();
  io::WriteOptions how;
  how.objection = [this](io::Location const& place) { return objection(place); };
  how.checkpoint = true;
  // A file that holds more than the checkpoint keeps its own permissions.
  if (std::error_code absent; !location_.names_object() || !std::filesystem::exists(location_.file, absent)) {
    how.permissions_like = io::Location::parse(job_.options().output).file;
  }
  auto file =
      std::make_unique<io::ResultFile>(comm_of(job_.context()), location_, job_.options().command_line, std::move(how));
  file->set_text("problem", description);
  return file;
}

void Checkpoints::commit(io::ResultFile& file) {
  if (auto const diversion = file.commit()) {
    job_.note(fmt::format("{} holds something else, which is kept, so checkpoints go to {}", location_.str(),
                          diversion->place.str()));
    location_ = diversion->place;
    moved_ = true;
  }
  job_.used_checkpoint(location_.file);
  owned_ = true;
}

void Checkpoints::save(Write const& write) {
  if (job_.caller() != nullptr) {
    stopped_ = stopping();
    return;
  }
  attempt([&] {
    auto const file = create();
    io::Hdf5Writer writer(comm_of(job_.context()), *file);
    write(writer);
    commit(*file);
  });
}

void Checkpoints::warn(SystemError const& error) {
  job_.note(std::string(error.what()) + "; going on without a new checkpoint");
  // Tries grow rarer, since on several ranks each that fails may leave a file open.
  retry_delay_ = std::clamp(2 * retry_delay_, 0.1, 3600.0);
  next_try_ = job_.elapsed() + retry_delay_;
}

void Checkpoints::attempt(std::function<void()> const& write) {
  try {
    job_.writing(write);
  } catch (SystemError const& error) {
    if (stopping()) throw;
    warn(error);
  }
  stopped_ = stopping();
  if (stopped_) {
    constexpr std::array causes{"the time limit", "SIGUSR1", "SIGTERM", "SIGINT"};
    job_.summary().set("checkpoint", location_.str());
    job_.interrupt(fmt::format("stopped by {}; run again with {} {}",
                               causes.at(static_cast<int>(reason_) - static_cast<int>(Reason::time_limit)),
                               moved_ ? "--resume --checkpoint" : "--resume to go on from", location_.str()));
  }
  reason_ = Reason::none;
  last_save_ = job_.elapsed();
}

}  // namespace quadriga::app
