#include "python/binding/runtime.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <mutex>

#include "quadriga/core/comm/callers_mpi.hpp"
#include "quadriga/core/runtime/backend.hpp"
#include "quadriga/core/runtime/session.hpp"
#include "quadriga/version.hpp"

namespace quadriga::python {
namespace {

/// It is never destroyed, since objects may outlive every static one.
struct Runtime {
  std::recursive_timed_mutex turn;
  Session const* session = nullptr;
  std::optional<int> device;
  std::function<void()> admit_thread = [] {};
  bool started_mpi = false;
  std::atomic<pid_t> process = 0;  ///< That started Kokkos.
  std::atomic<bool> has_ended = false;

  std::mutex waiting_lock;
  std::vector<std::shared_ptr<void>> waiting;  ///< To be destroyed.

  [[nodiscard]] bool is_forked() const { return process != 0 && process != getpid(); }
  [[nodiscard]] bool has_stopped() const { return process != 0 && (has_ended || !mpi_is_running()); }
};

Runtime& runtime() {
  static auto* const only = new Runtime;
  return *only;
}

/// Before version 4, Kokkos keeps its OpenMP back end in a variable of the thread that started it.
std::function<void()> thread_admission() {
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION < 40000
  return [instance = Kokkos::Impl::t_openmp_instance] { Kokkos::Impl::t_openmp_instance = instance; };
#else
  return [] {};
#endif
}

/// With the turn held. Returns the caller's GPU, if that is another.
std::optional<int> enter() {
  runtime().admit_thread();
  std::optional<int> const own = runtime().device, callers = own ? current_device() : std::nullopt;
  if (callers == own) return std::nullopt;
  make_current(*own);
  return callers;
}

void leave(std::optional<int> callers_device) {
  Runtime& state = runtime();
  if (!state.has_stopped()) {
    std::vector<std::shared_ptr<void>> objects;
    std::lock_guard const lock(state.waiting_lock);
    // They are destroyed after the lock is released, since each may dispose of others.
    objects.swap(state.waiting);
  }
  if (callers_device) make_current(*callers_device);
  state.turn.unlock();
}

/// The ranks of a node divide its cores and GPUs, which they can do only if all start together.
void start_session(MPI_Comm ranks, std::optional<int> device) {
  Runtime& state = runtime();
  bool const is_alone = Communicator(ranks).any(state.session != nullptr) || ranks == MPI_COMM_SELF;
  if (state.session != nullptr) return;
  state.session = new Session(Communicator(is_alone ? MPI_COMM_SELF : ranks),
                              {.device = runs_on_host ? std::nullopt : device, .keep_device = is_alone});
  state.device = current_device();
  state.admit_thread = thread_admission();
  state.process = getpid();
}

template <class Space>
Place place_in(Space const& exec) {
  constexpr int dlpack_cuda = 2, dlpack_rocm = 10;
  if constexpr (requires { exec.cuda_stream(); })
    return {dlpack_cuda, exec.cuda_device(), reinterpret_cast<std::uintptr_t>(exec.cuda_stream())};
  if constexpr (requires { exec.hip_stream(); })
    return {dlpack_rocm, exec.hip_device(), reinterpret_cast<std::uintptr_t>(exec.hip_stream())};
  return {};
}

}  // namespace

Turn::Turn(std::function<bool()> const& gives_up) {
  Runtime& state = runtime();
  if (state.is_forked()) {
    throw SystemError(
        "this process was forked from one that had used Quadriga, whose threads and GPU it lacks; start it with "
        "multiprocessing's method 'spawn'");
  }
  while (!state.turn.try_lock_for(std::chrono::milliseconds(50))) {
    if (gives_up && gives_up()) throw SystemError("interrupted");
  }
  std::unique_lock lock(state.turn, std::adopt_lock);
  if (state.has_stopped()) throw SystemError("MPI has been finalised, and Quadriga needs it");
  callers_device_ = enter();
  lock.release();
}

Turn::~Turn() { leave(callers_device_); }

void Turn::step_aside(std::function<void()> const& work) {
  leave(callers_device_);
  std::exception_ptr failure;
  try {
    work();
  } catch (std::exception const&) {
    failure = std::current_exception();
  }
  runtime().turn.lock();
  // The process is about to end, and what this thread holds can no longer be freed.
  while (runtime().has_ended) pause();
  callers_device_ = enter();
  if (failure) std::rethrow_exception(failure);
  if (!mpi_is_running()) throw SystemError("MPI was finalised in the middle of a call");
}

void dispose(std::shared_ptr<void> object) noexcept {
  Runtime& state = runtime();
  if (state.is_forked() || state.has_stopped()) {
    std::ignore = new (std::nothrow) std::shared_ptr<void>(std::move(object));
    return;
  }
  {
    std::lock_guard const lock(state.waiting_lock);
    state.waiting.push_back(std::move(object));
  }
  if (!state.turn.try_lock()) return;
  std::optional<int> callers_device;
  try {
    callers_device = enter();
  } catch (SystemError const&) {  // The GPU has failed, and nothing on it can be freed.
    state.turn.unlock();
    return;
  }
  leave(callers_device);
}

std::shared_ptr<Ranks> make_ranks(std::optional<int> communicator, std::optional<int> device) {
  Turn const turn;
  if (communicator && !mpi_is_running())
    throw BadInput("the communicator is of another MPI than Quadriga was built on");
  if (start_mpi_unless_started()) runtime().started_mpi = true;
  if (!mpi_is_running()) throw SystemError("MPI has been finalised, and Quadriga needs it");
  MPI_Comm ranks = communicator ? from_fortran(*communicator) : MPI_COMM_SELF;
  start_session(ranks, device);
  bool const is_direct = Communicator(ranks).all(runtime().session->context().mpi_reads_device());
  return disposable(std::make_shared<Ranks>(ranks, ContextOptions{.gpu_aware_mpi = is_direct}));
}

Place place_of(Ranks const& ranks) { return place_in(ranks.context.exec()); }

std::string version() { return QUADRIGA_VERSION; }

std::string backend() { return backend_name(); }

void shut_down() noexcept {
  Runtime& state = runtime();
  if (state.is_forked()) return;
  std::lock_guard const lock(state.turn);
  state.has_ended = true;
  try {
    state.admit_thread();
    if (state.session != nullptr) Kokkos::finalize();
    if (state.started_mpi && mpi_is_running()) end_mpi();
  } catch (std::exception const& error) {
    std::fprintf(stderr, "quadriga: %s\n", error.what());
  }
}

}  // namespace quadriga::python
