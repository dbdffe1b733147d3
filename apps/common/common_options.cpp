#include "apps/common/common_options.hpp"

#include <charconv>

namespace quadriga::app {
namespace {

std::uint64_t to_seed(std::string const& text) {
  std::uint64_t seed = 0;
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  return error == std::errc{} && end == text.data() + text.size() ? seed : to_integer(text, {.least = 0});
}

}  // namespace

void CommonOptions::define(Options& options) {
  options.text("-o,--output", "FILE[:/group]", output,
               "Write the result as HDF5. Naming a group keeps the file's rest");
  options.flag("--json", json, "Print the summary as one JSON object");
  options.flag("--verify", verify, "Check the result by an independent method");
  options.integer("--repeat", repeat, {1, 1'000'000}, "Warm up, compute N times, and report the median time");
  options.custom(
      "--seed", "N", [this](std::string const& text) { seed = to_seed(text); }, "Random seed", "0");
  options.integer("--device", device, {0, 1023}, "The GPU to use, in place of the rank's number on its node");
  options.choice("--gpu-aware-mpi", gpu_aware_mpi, {{"auto", std::nullopt}, {"on", true}, {"off", false}},
                 "Whether MPI takes GPU memory, or messages go through the host");
}

}  // namespace quadriga::app
