#pragma once

#include <optional>
#include <string>

#include "apps/common/options.hpp"
#include "quadriga/core/krylov/names.hpp"

namespace quadriga::app {

class Job;

/// What the user asked of quadriga-solve.
struct Request : krylov::SystemOptions {
  std::string matrix, rhs, guess, saved_matrix;
  std::string coordinates, near_null, fields, preconditioner_matrix;
};

void define_request(Options& options, Request& request);

/// Reads, solves, reports and writes.
void solve(Job& job, Request const& request);

}  // namespace quadriga::app
