#pragma once

#include <string>
#include <vector>

#include "apps/common/common_options.hpp"
#include "apps/common/program.hpp"

namespace quadriga::app {

/// What the user asked for: a command whose options are set, or only a text such as the help.
struct Invocation {
  Command* command = nullptr;
  std::string text;
};

/// Sets options from the input deck, if there is one, and then from `arguments`, which leave out the program's name.
/// Throws InputError; `common.json` is set even then.
[[nodiscard]] Invocation parse_command_line(Program const& program, std::vector<std::string> arguments,
                                            CommonOptions& common);

}  // namespace quadriga::app
