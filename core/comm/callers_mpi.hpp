// For a library that runs inside an MPI which its caller starts and ends.
#pragma once

#include <mpi.h>

namespace quadriga {

/// Whether MPI has been initialised, and not yet finalised.
[[nodiscard]] bool mpi_is_running();

/// For a library whose caller may not use MPI at all. Starts it for calls from any thread, unless it has been started
/// before, and returns whether it did. Whoever did then calls end_mpi().
[[nodiscard]] bool start_mpi_unless_started();
void end_mpi();

/// Between a communicator and Fortran's handle for it.
[[nodiscard]] MPI_Comm from_fortran(MPI_Fint handle);
[[nodiscard]] MPI_Fint to_fortran(MPI_Comm comm);

/// Has MPI_Finalize call `work` first, while MPI can still be used. `work` must not throw.
void before_mpi_ends(void (*work)());

}  // namespace quadriga
