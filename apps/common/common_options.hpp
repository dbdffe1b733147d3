#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "apps/common/options.hpp"

namespace quadriga::app {

/// When a run saves its state or stops, and whether it goes on from an earlier one. Times are in seconds.
struct CheckpointOptions {
  std::string file;
  std::optional<double> time_limit, interval;
  bool resume = false;
  bool named = false;     ///< The user chose `file`.
  bool expected = false;  ///< The user gave any of these.
};

/// The options that every command takes.
struct CommonOptions {
  std::string output, plot;
  bool overwrite = false;
  bool json = false;
  bool verify = false;
  std::optional<Index> repeat;
  std::uint64_t seed = 0;
  std::optional<Index> device;
  std::optional<bool> gpu_aware_mpi;  ///< Unset: ask MPI.
  CheckpointOptions checkpoints;
  std::vector<std::string> kokkos_arguments;
  std::string deck;
  std::vector<std::string> named_files;  ///< The values of the command's own options of the type FILE.
  std::string command_name;              ///< As "quadriga-graph sample".
  std::string command_line;              ///< Quoted so that a shell would run it again.

  void define(Options& options);

  /// Once all are set, fills in those that follow from others. Throws InputError if two exclude each other.
  void complete();
};

}  // namespace quadriga::app
