// Tells the user how the solves went.
#pragma once

#include "apps/solve/request.hpp"
#include "quadriga/io/hdf5/result_file.hpp"
#include "quadriga/io/plot/chart.hpp"

namespace quadriga::app {

/// An item for each right-hand side. A run that was stopped has results for those that it began.
struct Solved {
  std::vector<krylov::SolveResult> results;
  std::vector<std::vector<double>> histories;  ///< Only rank 0 has their items.
};

/// Sets the summary and says what was chosen. If the run is `finished`, sets the status, and after a failure says what
/// to try.
void report(Job& job, Request const& request, Solved const& solved, bool finished);

[[nodiscard]] io::Chart convergence_chart(Request const& request, Solved const& solved);

/// Writes the residual histories: alone, or with the result's attributes. Collective.
void write_histories(Communicator const& comm, io::ResultFile& file, Solved const& solved);
void write_report(Communicator const& comm, io::ResultFile& file, Solved const& solved);

}  // namespace quadriga::app
