#include "quadriga/io/optimize/command_workers.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <list>
#include <utility>

#include "quadriga/core/optimize/driver/clock.hpp"
#include "quadriga/io/optimize/detail/process.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io {
namespace {

using optimize::Response;
using optimize::detail::steady_seconds;

/// The seconds between SIGTERM and SIGKILL, in which a launcher such as mpirun can end its own processes.
constexpr double grace = 1;

/// The end of a text, as one line of printable ASCII.
std::string end_of(std::string_view text) {
  constexpr std::size_t most = 1000;
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  std::string line = text.size() > most ? "..." : "";
  for (char const c : text.substr(text.size() - std::min(text.size(), most))) {
    if (c == '\n') line += " | ";
    if (c != '\n' && c != '\r') line += c == '\t' ? ' ' : (c >= ' ' && c <= '~' ? c : '?');
  }
  return line;
}

Response read_answer(std::string_view output, Index count) {
  output = output.substr(0, output.find_last_not_of(" \t\r\n") + 1);
  std::string_view const line = output.substr(output.find_last_of("\r\n") + 1);
  constexpr char const* separators = " \t,;";
  Response response;
  bool has_words = false;
  for (std::size_t at = 0; (at = line.find_first_not_of(separators, at)) != std::string_view::npos;) {
    std::string_view const field = line.substr(at, line.find_first_of(separators, at) - at);
    std::optional<double> const number = parse_real(field);
    has_words = has_words || !number;
    response.outputs.push_back(number.value_or(NAN));
    at += field.size();
  }
  if (!has_words && std::ssize(response.outputs) == count) return response;
  return {.status = Response::Status::unreadable,
          .message = fmt::format("its last line should be {}, but {}",
                                 count == 1 ? "one number" : fmt::format("{} numbers", count),
                                 line.empty() ? "it printed nothing" : "is " + quote(line))};
}

class CommandWorkers final : public optimize::Workers {
 public:
  CommandWorkers(CommandTemplate command, Index outputs, CommandOptions options)
      : command_(std::move(command)),
        program_(detail::find_program(command_.words().front())),
        outputs_(outputs),
        options_(std::move(options)) {}

  ~CommandWorkers() override { CommandWorkers::abandon(); }

  [[nodiscard]] Index slots() const override { return options_.workers; }

  void start(Index number, std::span<double const> point) override {
    if (command_.highest_variable() > std::ssize(point)) throw InputError("a placeholder is past the last variable");
    std::filesystem::path const folder = new_folder(number);
    std::vector<std::string> arguments = command_.arguments(point);
    if (!folder.empty()) anchor(arguments);
    double const now = steady_seconds();  // A short program may be over once it has been started.
    try {
      runs_.emplace_back(number, now, std::make_unique<detail::Process>(reaper_, program_, arguments, folder));
    } catch (SystemError const& error) {
      ended_.emplace_back(number, Response{.status = Response::Status::crashed, .message = error.what()});
    }
  }

  [[nodiscard]] std::vector<std::pair<Index, Response>> collect(double seconds) override {
    double const end = steady_seconds() + seconds;
    for (update(); ended_.empty() && steady_seconds() < end; update()) sleep_until(end);
    return std::exchange(ended_, {});
  }

  void abandon() override {
    for (Run const& run : runs_) run.process->signal(SIGTERM);
    for (double const end = steady_seconds() + grace; !runs_.empty() && steady_seconds() < end; update())
      sleep_until(end);
    runs_.clear();
    ended_.clear();
  }

 private:
  struct Run {
    Run(Index given, double now, std::unique_ptr<detail::Process> started)
        : number(given), start(now), process(std::move(started)) {}

    Index number;
    double start;
    std::unique_ptr<detail::Process> process;
    bool is_overdue = false;
  };

  /// In another folder, the program is still to be found, and so is the script of an interpreter.
  void anchor(std::vector<std::string>& arguments) const {
    arguments.front() = program_;
    auto const first =
        std::find_if(arguments.begin() + 1, arguments.end(), [](auto const& word) { return !word.starts_with('-'); });
    if (first == arguments.end() || std::ranges::count(command_.words(), *first) == 0) return;
    if (std::error_code absent; std::filesystem::is_regular_file(*first, absent))
      *first = std::filesystem::absolute(*first);
  }

  /// A folder of an earlier run is never used again.
  [[nodiscard]] std::filesystem::path new_folder(Index number) const {
    if (options_.folder.empty()) return {};
    for (Index attempt = 1;; ++attempt) {
      std::filesystem::path folder =
          options_.folder / (attempt == 1 ? fmt::format("{:06}", number) : fmt::format("{:06}-{}", number, attempt));
      std::error_code error;
      if (std::filesystem::create_directory(folder, error)) return folder;
      if (error && error != std::errc::file_exists) throw SystemError(folder.string() + ": " + error.message());
    }
  }

  /// A program that ends closes its pipes, unless one that it started still holds them.
  void sleep_until(double end) const {
    constexpr double longest = 0.02, while_ending = 0.0002;
    double seconds = std::clamp(end - steady_seconds(), 0.0, longest);
    std::vector<pollfd> pipes;
    for (Run const& run : runs_) {
      if (!run.process->watch(pipes)) seconds = std::min(seconds, while_ending + (steady_seconds() - run.start) / 100);
    }
    timespec const time{0, long(seconds * 1e9)};
    ppoll(pipes.data(), pipes.size(), &time, nullptr);
  }

  void update() {
    for (auto run = runs_.begin(); run != runs_.end();) {
      double const seconds = steady_seconds() - run->start, limit = options_.timeout.value_or(HUGE_VAL);
      if (run->process->update()) {
        ended_.emplace_back(run->number, response_of(*run, seconds));
        run = runs_.erase(run);
        continue;
      }
      if (seconds > limit + grace) run->process->signal(SIGKILL);
      if (seconds > limit && !std::exchange(run->is_overdue, true)) run->process->signal(SIGTERM);
      ++run;
    }
  }

  [[nodiscard]] Response response_of(Run const& run, double seconds) const {
    Response response = read_answer(run.process->output(), outputs_);
    if (run.is_overdue) {
      response = {.status = Response::Status::timeout,
                  .message = fmt::format("it ran for over {} s", options_.timeout.value_or(0))};
    } else if (std::optional<std::string> complaint = run.process->complaint()) {
      response = {.status = Response::Status::crashed, .message = std::move(*complaint)};
    }
    response.seconds = seconds;
    bool const is_fine = response.status == Response::Status::ok &&
                         std::ranges::all_of(response.outputs, [](double output) { return std::isfinite(output); });
    if (std::string const errors = is_fine ? "" : end_of(run.process->errors()); !errors.empty())
      response.message += "; standard error: " + errors;
    return response;
  }

  CommandTemplate command_;
  std::filesystem::path program_;
  Index outputs_;
  CommandOptions options_;
  detail::GroupReaper reaper_;
  std::list<Run> runs_;
  std::vector<std::pair<Index, Response>> ended_;
};

}  // namespace

std::unique_ptr<optimize::Workers> make_workers(CommandTemplate command, Index outputs, CommandOptions options) {
  if (options.workers < 1 || options.workers > most_workers)
    throw InputError(fmt::format("there may be 1 to {} workers on a rank", most_workers));
  constexpr rlim_t others = 100;
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0 && 2 * rlim_t(options.workers) + others > limit.rlim_cur) {
    throw InputError(fmt::format("{} workers need {} open files, but the limit is {}; raise it with ulimit -n",
                                 options.workers, 2 * options.workers + others, limit.rlim_cur));
  }
  std::filesystem::path const folder = options.folder;
  auto workers = std::make_unique<CommandWorkers>(std::move(command), outputs, std::move(options));
  if (folder.empty()) return workers;
  std::error_code error;
  std::filesystem::create_directories(folder, error);  // Another rank may be doing the same.
  if (!std::filesystem::is_directory(folder, error) || access(folder.c_str(), W_OK | X_OK) != 0)
    throw InputError(folder.string() + ": is not a folder in which others can be made");
  return workers;
}

}  // namespace quadriga::io
