// Tells the user how the solves went.
#pragma once

#include "apps/solve/request.hpp"
#include "quadriga/io/hdf5/result_file.hpp"

namespace quadriga::app {

/// An item for each right-hand side.
struct Solved {
  std::vector<krylov::SolveResult> results;
  std::vector<std::vector<double>> histories;  ///< Only rank 0 has their items.
};

/// Sets the status and the summary, and says what was chosen and, after a failure, what to try.
void report(Job& job, Request const& request, Solved const& solved);

/// Writes the residual histories and the result's attributes. Collective.
void write_report(Communicator const& comm, io::ResultFile& file, Solved const& solved);

}  // namespace quadriga::app
