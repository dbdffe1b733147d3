#include "apps/common/program.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstdio>

#include "apps/common/command_line.hpp"
#include "apps/common/job.hpp"
#include "quadriga/core/runtime/session.hpp"

namespace quadriga::app {
namespace {

enum ExitCode { done = 0, missed_goal = 1, bad_input = 2, system_failed = 3 };

std::string counted(int count, char const* noun) { return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"); }

void announce(Job& job, Placement const& placement, int ranks) {
  std::string threads = counted(placement.most_threads, "thread");
  if (placement.fewest_threads < placement.most_threads)
    threads = fmt::format("{} to {}", placement.fewest_threads, threads);
  std::string devices = "no GPU";
  if (placement.devices > 0) {
    devices = fmt::format("{} ({})", counted(placement.devices, "device"), placement.device_name);
    if (ranks > 1) devices += placement.gpu_aware_mpi ? ", GPU-aware MPI" : ", messages through the host";
  }
  job.note(fmt::format("back end {}, {}, {} a rank, {}", backend_name(), counted(ranks, "rank"), threads, devices));
  if (placement.idle_cores > 0) {
    job.note(
        fmt::format("binding leaves {} idle on a node; to use all, pass --bind-to none or --map-by slot:PE=N to "
                    "mpirun, or --cpus-per-task to srun",
                    counted(placement.idle_cores, "core")));
  }
}

/// Whether writing `target` would replace `other`, which need not exist yet.
bool replaces(io::Location const& target, io::Location const& other) {
  std::error_code absent;
  auto const resolved = [&](std::filesystem::path const& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, absent), absent);
  };
  bool const inside = !target.names_object() || (other.object + "/").starts_with(target.object + "/");
  return inside && !other.file.empty() &&
         (std::filesystem::equivalent(other.file, target.file, absent) ||
          resolved(other.file) == resolved(target.file));
}

/// Refuses an output that could not be written, or that would replace another or one of the run's own inputs.
void check_outputs(Communicator const& comm, Command const& command, std::string const& main_output) {
  std::vector<std::string> outputs = command.other_outputs();
  outputs.push_back(main_output);
  std::erase(outputs, "");
  for (std::string const& output : outputs) {
    io::Location const target = io::Location::parse(output);
    auto const protect = [&](char const* kind, std::string const& name) {
      if (&name == &output || !replaces(target, io::Location::parse(name))) return;
      throw InputError(
          fmt::format("writing {} would replace the {} {}; name another file, or a new group as in {}:/result", output,
                      kind, name, target.file.string()));
    };
    for (std::string const& name : command.inputs()) protect("input", name);
    for (std::string const& name : outputs) protect("output", name);
    io::ResultFile::check(comm, target);
  }
}

void report(Program const& program, CommonOptions const& options, Outcome const& outcome, Ending const& ending,
            int ranks) {
  Summary summary;
  summary.set("status", ending.failure ? "error" : outcome.status);
  if (ending.failure) {
    fmt::print(stderr, "{}: {}\n", program.name, ending.failure->message);
    if (options.json) summary.set("message", ending.failure->message);
  } else {
    summary.append(outcome.summary);
  }
  Seconds const& seconds = outcome.seconds;
  Summary times;
  times.set("read", seconds.read)
      .set("setup", seconds.setup)
      .set("compute", seconds.compute)
      .set("write", seconds.write);
  summary.set("backend", backend_name())
      .set("ranks", ranks)
      .set("peak_memory_bytes", ending.peak_memory_bytes)
      .set("seconds", times);
  std::fputs((options.json ? summary.json() : summary.text()).c_str(), stdout);
  std::fflush(stdout);
}

ExitCode exit_code(Outcome const& outcome, Ending const& ending) {
  if (ending.failure) return ending.failure->bad_input ? bad_input : system_failed;
  return outcome.missed_goal ? missed_goal : done;
}

}  // namespace

int run(Program const& program, int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
  World const world;
  Communicator const& comm = world.comm();
  CommonOptions options;
  Outcome outcome;
  std::optional<Session> session;
  std::optional<Failure> failure;
  try {
    Request const request = comm.agree([&] { return parse_command_line(program, {argv + 1, argv + argc}, options); });
    if (request.command == nullptr) {
      if (comm.rank() == 0) std::fputs(request.text.c_str(), stdout);
      return done;
    }
    check_outputs(comm, *request.command, options.output);
    session.emplace(world, SessionOptions{options.device, options.gpu_aware_mpi, options.kokkos_arguments});
    Job job(program.name, session->context(), options, outcome);
    announce(job, session->placement(), comm.size());
    request.command->run(job);
  } catch (std::exception const& error) {
    failure = Failure::from(error);
  }

  Ending const ending = world.conclude(failure);
  if (ending.reports) report(program, options, outcome, ending, comm.size());
  ExitCode const code = exit_code(outcome, ending);
  if (!ending.orderly) world.abort(code);
  if (code == system_failed) world.leave(code);
  return code;
}

}  // namespace quadriga::app
