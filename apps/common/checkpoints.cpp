#include "apps/common/checkpoints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "quadriga/io/file_signature.hpp"
#include "quadriga/io/generator.hpp"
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
  if (!job.options().repeat) delay_.emplace();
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

std::optional<io::Hdf5Object> Checkpoints::resume() {
  if (!options_.resume) return std::nullopt;
  Communicator const& comm = comm_of(job_.context());
  bool const present = comm.any(comm.agree([&] { return io::exists(location_); }));
  job_.summary().set("resumed", present);
  if (!present) {
    job_.note("there is no checkpoint in " + location_.str() + ", so starting afresh");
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
  job_.used_checkpoint();
  return checkpoint;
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
    file.keep_checksums();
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
