#pragma once

#include <string>

#include "apps/solve/request.hpp"

namespace quadriga::app {

/// Why a solve failed and what to try, as the end of a sentence. It never advises what the request already has.
[[nodiscard]] std::string advice(Request const& request, krylov::SolveResult const& result);

}  // namespace quadriga::app
