// Tells the user how the solves went.
#pragma once

#include "apps/solve/request.hpp"
#include "quadriga/io/hdf5/result_file.hpp"
#include "quadriga/io/plot/chart.hpp"

namespace quadriga::app {

/// Sets the summary and says what was chosen. If the run is finished, sets the status, and after a failure says what
/// to try.
void report(Job& job, Request const& request, krylov::SystemResult const& solved);

[[nodiscard]] io::Chart convergence_chart(Request const& request, krylov::SystemResult const& solved);

/// Writes the result's attributes. Collective.
void write_report(io::ResultFile& file, krylov::SystemResult const& solved);

}  // namespace quadriga::app
