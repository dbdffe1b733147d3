#include "quadriga/core/runtime/world.hpp"

#include <dlfcn.h>
#include <link.h>

#include <chrono>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "quadriga/core/comm/detail/check_mpi.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga {
namespace {

using detail::check_mpi;
using namespace std::chrono_literals;

/// How long a failed rank waits for the others to finish or fail too.
constexpr auto grace = 3s;
/// How long a claim may take to reach another rank.
constexpr auto flight = 500ms;

/// Polls `done` until it holds or `limit` has passed.
template <class Done>
bool wait_for(Done const& done, std::chrono::milliseconds limit) {
  auto const deadline = std::chrono::steady_clock::now() + limit;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(100us);
  }
  return true;
}

bool has_claim(Communicator const& comm, int from) {
  int found = 0;
  check_mpi(MPI_Iprobe(from, 0, comm.handle(), &found, MPI_STATUS_IGNORE), "MPI_Iprobe");
  return found != 0;
}

/// Picks one of the failed ranks without the help of the others. A rank claims the report unless it has seen a claim
/// already, and of claims that cross, the lowest rank's stands.
bool wins_report(Communicator const& comm) {
  if (wait_for([&] { return has_claim(comm, MPI_ANY_SOURCE); }, 10ms)) return false;
  std::vector<MPI_Request> claims(comm.size(), MPI_REQUEST_NULL);
  for (int peer = 0; peer < comm.size(); ++peer) {
    if (peer != comm.rank()) {
      check_mpi(MPI_Isend(nullptr, 0, MPI_BYTE, peer, 0, comm.handle(), &claims[peer]), "MPI_Isend");
    }
  }
  auto const outranked = [&] {
    int sent = 0;
    check_mpi(MPI_Testall(comm.size(), claims.data(), &sent, MPI_STATUSES_IGNORE), "MPI_Testall");
    for (int peer = 0; peer < comm.rank(); ++peer) {
      if (has_claim(comm, peer)) return true;
    }
    return false;
  };
  return !wait_for(outranked, flight);
}

/// Queries are sought in the MPI that is running, which may support GPUs although the one that was compiled for did
/// not.
bool mpi_affirms(char const* query) {
  auto* const ask = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, query));
  return ask != nullptr && ask() == 1;
}

/// Cray's MPICH needs both its variable and its GPU transport library.
bool cray_supports_gpus() {
  char const* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  auto const is_transport = [](dl_phdr_info* library, std::size_t, void*) {
    return std::string_view(library->dlpi_name).find("libmpi_gtl_") != std::string_view::npos ? 1 : 0;
  };
  return enabled != nullptr && std::string_view(enabled) == "1" && dl_iterate_phdr(is_transport, nullptr) != 0;
}

}  // namespace

World::Library::Library() {
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
}

World::Library::~Library() { MPI_Finalize(); }

World::World() : comm_(MPI_COMM_WORLD), endings_(MPI_COMM_WORLD) {}

Ending World::conclude(std::optional<Failure> const& own) const {
  MPI_Request arrival = MPI_REQUEST_NULL;
  check_mpi(MPI_Ibarrier(endings_.handle(), &arrival), "MPI_Ibarrier");
  auto const all_arrived = [&] {
    int done = 0;
    check_mpi(MPI_Test(&arrival, &done, MPI_STATUS_IGNORE), "MPI_Test");
    return done != 0;
  };
  if (own && !wait_for(all_arrived, grace) && wins_report(endings_)) return {own, true, false, peak_memory_bytes()};
  check_mpi(MPI_Wait(&arrival, MPI_STATUS_IGNORE), "MPI_Wait");
  return {endings_.first_failure(own), endings_.rank() == 0, true,
          endings_.all_reduce(peak_memory_bytes(), Reduce::max)};
}

void World::abort(int exit_code) const {
  MPI_Abort(MPI_COMM_WORLD, exit_code);
  std::_Exit(exit_code);
}

void World::leave(int exit_code) const {
  endings_.barrier();
  std::_Exit(exit_code);
}

bool World::gpu_aware(std::string_view backend) {
  if (backend == "cuda" && mpi_affirms("MPIX_Query_cuda_support")) return true;
  // Open MPI's name, and MPICH's.
  if (backend == "hip" && (mpi_affirms("MPIX_Query_rocm_support") || mpi_affirms("MPIX_Query_hip_support")))
    return true;
  if (backend == "sycl" && mpi_affirms("MPIX_Query_ze_support")) return true;
  return cray_supports_gpus();
}

}  // namespace quadriga
