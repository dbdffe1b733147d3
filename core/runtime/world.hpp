#pragma once

#include <optional>
#include <string_view>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga {

/// How a program's run ended, as far as one rank can tell.
struct Ending {
  std::optional<Failure> failure;
  bool reports = false;  ///< True on exactly one rank, which tells the user.
  bool orderly = true;   ///< If false, other ranks are still at work or waiting, and only World::abort ends them.
  Index peak_memory_bytes = 0;  ///< The largest rank's if the ending is orderly, or else this rank's.
};

/// MPI, initialised for as long as this object lives, and the agreement of all its ranks on how a run ended.
class World {
 public:
  World();

  [[nodiscard]] Communicator const& comm() const { return comm_; }

  /// Every rank calls this once, when it has finished or failed. A rank that failed alone does not wait for ever on
  /// the others: after a few seconds it gets a disorderly ending, or is stopped by another failed rank that did.
  [[nodiscard]] Ending conclude(std::optional<Failure> const& own) const;

  /// Ends all ranks, whatever they are doing.
  [[noreturn]] void abort(int exit_code) const;

  /// Ends all ranks without shutting any library down. After a failure of the system that is the safe way: HDF5 1.10
  /// crashes in MPI_Finalize if it once failed to close a file, and Kokkos cannot finalize a broken GPU. Collective.
  [[noreturn]] void leave(int exit_code) const;

  /// Whether this MPI says that it takes pointers to the GPU memory of a back end, as backend_name() gives it.
  [[nodiscard]] static bool gpu_aware(std::string_view backend);

 private:
  struct Library {
    Library();
    Library(Library const&) = delete;
    Library& operator=(Library const&) = delete;
    ~Library();
  };

  Library library_;
  Communicator comm_;
  Communicator endings_;  ///< Apart from `comm_`, on which other ranks may be in the middle of a collective.
};

}  // namespace quadriga
