#include "apps/common/outputs.hpp"

#include <fmt/format.h>

#include "quadriga/io/hdf5/result_file.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app {
namespace {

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

void check_picture(Program const& program, Command const& command, std::string const& file) {
  if (command.picture() == Picture::none) {
    std::vector<std::string> names;
    for (auto const& other : program.commands) {
      if (other->picture() != Picture::none) names.push_back(other->help().name);
    }
    throw InputError(fmt::format("--plot: {} draws no picture; the commands that do: {}", command.help().name,
                                 fmt::join(names, ", ")));
  }
  bool const map = command.picture() == Picture::map;
  if (io::lower_case(file).ends_with(map ? ".png" : ".svg") && !io::Location::parse(file).names_object()) return;
  throw InputError(
      fmt::format("--plot {}: {}", file,
                  map ? "maps are drawn as PNG, so name a .png file" : "curves are drawn as SVG, so name a .svg file"));
}

}  // namespace

void check_outputs(Communicator const& comm, Program const& program, Command const& command,
                   CommonOptions const& options) {
  if (!options.plot.empty()) check_picture(program, command, options.plot);
  std::vector<std::string> outputs = command.other_outputs();
  outputs.insert(outputs.end(), {options.output, options.plot});
  if (options.checkpoints.expected && command.has_checkpoints()) outputs.push_back(options.checkpoints.file);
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

}  // namespace quadriga::app
