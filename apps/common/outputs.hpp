#pragma once

#include <optional>
#include <string>

#include "apps/common/common_options.hpp"
#include "apps/common/program.hpp"
#include "quadriga/core/runtime/communicator.hpp"
#include "quadriga/io/files/location.hpp"

namespace quadriga::app {

/// Before the work starts, refuses a result, picture or checkpoint that could not be written, whose name promises
/// another format, or that would destroy anything but one earlier result. Refuses a damaged checkpoint that is to be
/// resumed, and clears away what killed runs have left. Collective.
void check_outputs(Communicator const& comm, Program const& program, Command const& command,
                   CommonOptions const& options);

/// Says what writing to `target` would destroy, unless that is nothing or one earlier result or picture.
/// It does not communicate.
[[nodiscard]] std::optional<std::string> loss_at(io::Location const& target);

}  // namespace quadriga::app
