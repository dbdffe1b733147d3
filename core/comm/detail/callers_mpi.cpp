#include "quadriga/core/comm/callers_mpi.hpp"

#include "quadriga/core/comm/detail/check_mpi.hpp"

namespace quadriga {

bool mpi_is_running() {
  int started = 0, ended = 0;
  return MPI_Initialized(&started) == MPI_SUCCESS && MPI_Finalized(&ended) == MPI_SUCCESS && started != 0 && ended == 0;
}

bool start_mpi_unless_started() {
  int started = 0, provided = 0;
  detail::check_mpi(MPI_Initialized(&started), "MPI_Initialized");
  if (started != 0) return false;
  detail::check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided), "MPI_Init_thread");
  return true;
}

void end_mpi() { detail::check_mpi(MPI_Finalize(), "MPI_Finalize"); }

MPI_Comm from_fortran(MPI_Fint handle) { return MPI_Comm_f2c(handle); }

MPI_Fint to_fortran(MPI_Comm comm) { return MPI_Comm_c2f(comm); }

// The standard has MPI_Finalize delete the attributes of MPI_COMM_SELF before anything else.
void before_mpi_ends(void (*work)()) {
  auto const on_deletion = [](MPI_Comm, int, void* attribute, void*) {
    reinterpret_cast<void (*)()>(attribute)();
    return int{MPI_SUCCESS};
  };
  int key = MPI_KEYVAL_INVALID;
  detail::check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_deletion, &key, nullptr),
                    "MPI_Comm_create_keyval");
  detail::check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, reinterpret_cast<void*>(work)), "MPI_Comm_set_attr");
  detail::check_mpi(MPI_Comm_free_keyval(&key), "MPI_Comm_free_keyval");
}

}  // namespace quadriga
