// From a task's step and the caller's keywords to the programs' options, and on to its answer.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "python/binding/call.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::python {
namespace {

using Option = app::Options::Option;

std::string_view key_of(Option const& option) {
  std::size_t const dashes = option.name.find("--");
  return std::string_view(option.name).substr(dashes == std::string::npos ? 0 : dashes + 2);
}

/// The options of a step, of which a caller may give those that apply.
class Keywords {
 public:
  Keywords(Task& task, std::string const& step) : task_(&task), hidden_(task.define(step, own_)) {}

  void set(std::string const& key, std::vector<std::string> const& texts) {
    Option const* option = find(own_, key);
    if (option == nullptr) option = find(common(), key);
    if (option == nullptr) {
      std::vector<std::string> names;
      for (OptionHelp const& known : help()) names.push_back(known.name);
      throw InputError(
          fmt::format("{} is not an option; the options are {}", io::quote(keyword(key)), fmt::join(names, ", ")));
    }
    blaming(option->name.substr(option->name.find(',') + 1), [&] {
      if (option->kind != app::Options::Kind::repeated) return option->set(fmt::to_string(fmt::join(texts, ",")));
      for (std::string const& text : texts) option->set(text);
    });
  }

  [[nodiscard]] std::vector<OptionHelp> help() {
    std::vector<OptionHelp> all;
    for (app::Options const* const options : {static_cast<app::Options const*>(&own_), &common()}) {
      for (Option const& option : options->list()) {
        if (!option.name.starts_with('-') || !applies(*options, option)) continue;
        all.push_back({keyword(std::string(key_of(option))), option.type, option.help, option.default_text});
      }
    }
    return all;
  }

 private:
  static std::string keyword(std::string key) {
    std::ranges::replace(key, '-', '_');
    return key == "from" ? "from_" : key;
  }

  app::Options const& common() {
    if (common_.list().empty()) task_->common.define(common_);
    return common_;
  }

  [[nodiscard]] bool applies(app::Options const& options, Option const& option) const {
    std::string_view const key = key_of(option);
    return (&options == &own_ || key == "seed" || key == "verify") && std::ranges::find(hidden_, key) == hidden_.end();
  }

  [[nodiscard]] Option const* find(app::Options const& options, std::string const& key) const {
    auto const found = std::ranges::find(options.list(), key, key_of);
    return found != options.list().end() && applies(options, *found) ? &*found : nullptr;
  }

  Task* task_;
  app::Options own_, common_;
  std::vector<std::string> hidden_;
};

/// A task is in the middle of a step while it calls the caller's functions, or looks for signals.
class Running {
 public:
  explicit Running(Task& task) : task_(&task) {
    if (std::exchange(task.is_running, true)) throw SystemError("this object is in the middle of another call");
  }
  Running(Running const&) = delete;
  Running& operator=(Running const&) = delete;
  ~Running() { task_->is_running = false; }

 private:
  Task* task_;
};

std::shared_ptr<Task> new_task(std::string const& kind) {
  static Named<std::shared_ptr<Task> (*)()> const makers{
      {"solver", make_solver}, {"graph", make_graph}, {"sky", make_sky}, {"plan", make_plan}, {"search", make_search}};
  return makers.at(kind)();
}

}  // namespace

std::shared_ptr<Task> make_task(std::string const& kind) { return disposable(new_task(kind)); }

Answer run(std::shared_ptr<Ranks> const& ranks, Task& task, std::string const& step, Arguments const& arguments) {
  Turn turn(arguments.is_interrupted);
  Running const running(task);
  if (!task.ranks) task.ranks = ranks;
  try {
    Keywords keywords(task, step);
    for (auto const& [key, texts] : arguments.options) keywords.set(key, texts);
    Call call(turn, task.ranks->context, arguments, task.common);
    task.run(step, call);
    return call.finish();
  } catch (InputError const& error) {
    throw BadInput(error.what());
  }
}

std::vector<OptionHelp> options_of(std::string const& kind, std::string const& step) {
  return Keywords(*new_task(kind), step).help();
}

}  // namespace quadriga::python
