#pragma once

#include "apps/common/common_options.hpp"
#include "apps/common/program.hpp"
#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::app {

/// Before the work starts, refuses a result, picture or checkpoint that could not be written, or that would replace
/// another or one of the run's own inputs. Collective.
void check_outputs(Communicator const& comm, Program const& program, Command const& command,
                   CommonOptions const& options);

}  // namespace quadriga::app
