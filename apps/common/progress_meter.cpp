#include "apps/common/progress_meter.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace quadriga::app {

using namespace std::chrono_literals;

bool errors_go_to_terminal() {
  if (isatty(STDERR_FILENO) != 0) return true;
  std::filesystem::path const parent = fmt::format("/proc/{}", getppid());
  std::error_code unknown;
  std::string const launcher = std::filesystem::read_symlink(parent / "exe", unknown).filename();
  return (launcher == "orterun" || launcher == "prte") &&
         std::filesystem::read_symlink(parent / "fd/2", unknown).string().starts_with("/dev/pts/");
}

ProgressMeter::ProgressMeter(std::FILE* stream, bool terminal) : stream_(stream), terminal_(terminal) { restart(); }

void ProgressMeter::update(Index done, Index total, std::string const& units, Clock::time_point now) {
  if (now < next_) return;
  double const fraction = total > 0 ? std::clamp(double(done) / double(total), 0.0, 1.0) : 0.0;
  auto const seconds = std::chrono::duration_cast<std::chrono::seconds>(now - start_);
  std::string const state =
      fmt::format("{:3.0f}%  {} of {} {}, {} s", 100 * fraction, done, total, units, seconds.count());
  if (terminal_) {
    constexpr int width = 30;
    std::string const bar(static_cast<int>(fraction * width), '#');
    std::fprintf(stream_, "\r[%-*s] %s\x1b[K", width, bar.c_str(), state.c_str());  // fmt::print may throw.
    drawn_ = true;
    next_ = now + 100ms;
  } else {
    std::fprintf(stream_, "progress: %s\n", state.c_str());
    next_ = now + std::clamp<std::chrono::seconds>(seconds / 2, 5s, 300s);
  }
  std::fflush(stream_);
}

void ProgressMeter::clear() {
  if (drawn_) std::fputs("\r\x1b[K", stream_);
  drawn_ = false;
}

void ProgressMeter::restart(Clock::time_point now) {
  clear();
  start_ = now;
  next_ = now + (terminal_ ? 500ms : 5000ms);
}

}  // namespace quadriga::app
