#include "python/binding/call.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "python/binding/arrays.hpp"
#include "quadriga/core/runtime/session.hpp"

namespace quadriga::python {

Call::Call(Turn& turn, Context const& place, Arguments const& given, app::CommonOptions const& common)
    : context(place),
      exec(place.exec()),
      arguments(given),
      job("quadriga", place, common, *outcome, this),
      turn_(&turn) {}

Array const* Call::find(std::string const& name) const {
  auto const found = arguments.arrays.find(name);
  return found == arguments.arrays.end() ? nullptr : &found->second;
}

std::optional<Index> Call::count(std::string const& name) const {
  auto const found = arguments.counts.find(name);
  return found == arguments.counts.end() ? std::nullopt : std::optional(found->second);
}

IndexRange Call::own_range(Index size) const {
  if (!splits()) return {0, size};
  return {even_split(size, context.ranks(), context.rank()), even_split(size, context.ranks(), context.rank() + 1)};
}

std::optional<Array> Call::invoke(std::string const& name, Named<Array> const& given) {
  exec.fence();
  std::optional<Array> result;
  turn_->step_aside([&] { result = arguments.functions.at(name)(given); });
  return result;
}

bool Call::is_interrupted() {
  auto const now = std::chrono::steady_clock::now();
  if (interrupted_ || now - last_poll_ < std::chrono::milliseconds(50)) return interrupted_;
  turn_->step_aside([&] { interrupted_ = arguments.is_interrupted(); });
  last_poll_ = std::chrono::steady_clock::now();
  return interrupted_;
}

void Call::on_progress() {
  if (may_abandon && context.ranks() == 1 && is_interrupted()) throw SystemError("interrupted");
}

void Call::write(std::string const& name, std::vector<Index> const& shape, Index first, Values values) {
  std::visit(
      [&]<class T>(std::span<T const> part) {
        Array const whole = answer.arrays[name] = new_host_array(element_for<T>(), shape);
        std::memset(whole.data, 0, whole.bytes());
        std::copy(part.begin(), part.end(), static_cast<T*>(whole.data) + first);
        merge_ranks(context, whole);
      },
      values);
}

Answer Call::finish() {
  exec.fence();
  for (std::string const& note : outcome->notes) {
    if (note.starts_with("warning: ") || note == outcome->miss) answer.warnings.push_back(note);
  }
  answer.summary = [ending = outcome, ranks = context.ranks()] {
    app::Seconds const& seconds = ending->seconds;
    app::Summary summary, times;
    times.set("read", seconds.read).set("setup", seconds.setup).set("compute", seconds.compute);
    summary.set("status", ending->status).append(ending->summary).set("notes", ending->notes);
    return summary.set("backend", backend_name()).set("ranks", ranks).set("seconds", times).object();
  };
  return std::move(answer);
}

}  // namespace quadriga::python
