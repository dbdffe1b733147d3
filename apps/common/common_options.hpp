#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "apps/common/options.hpp"

namespace quadriga::app {

/// The options that every command takes.
struct CommonOptions {
  std::string output;
  bool json = false;
  bool verify = false;
  std::optional<Index> repeat;
  std::uint64_t seed = 0;
  std::optional<Index> device;
  std::optional<bool> gpu_aware_mpi;  ///< Unset: ask MPI.
  std::vector<std::string> kokkos_arguments;
  std::string command_line;  ///< Quoted so that a shell would run it again.

  void define(Options& options);
};

}  // namespace quadriga::app
