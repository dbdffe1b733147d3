#include "apps/common/common_options.hpp"

#include <algorithm>
#include <charconv>

#include "quadriga/io/files/file_names.hpp"
#include "quadriga/io/files/location.hpp"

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
               "Write the result, as HDF5 unless the name says otherwise. With a group, the rest of the file is kept");
  options.text("--plot", "FILE", plot, "Draw the result: SVG for curves, PNG for maps");
  options.flag("--overwrite", overwrite, "Replace an output even if it holds other data. An input is never replaced");
  options.flag("--json", json, "Print the summary as one JSON object");
  options.flag("--verify", verify, "Check the result by an independent method");
  options.integer("--repeat", repeat, {1, 1'000'000}, "Warm up, compute N times, and report the median time");
  options.custom(
      "--seed", "N", [this](std::string const& text) { seed = to_seed(text); }, "Random seed", "0");
  options.integer("--device", device, {0, 1023}, "The GPU to use, in place of the rank's number on its node");
  options.choice("--gpu-aware-mpi", gpu_aware_mpi, {{"auto", std::nullopt}, {"on", true}, {"off", false}},
                 "Whether MPI takes GPU memory, or messages go through the host");
  options.custom(
      "--time-limit", "T", [this](std::string const& text) { checkpoints.time_limit = to_seconds(text); },
      "Write a checkpoint and exit 75 after this long, as in 90, 90s, 15m or 1:30:00");
  options.text("--checkpoint", "FILE", checkpoints.file, "Where checkpoints go; by default OUTPUT.checkpoint");
  options.custom(
      "--checkpoint-every", "T", [this](std::string const& text) { checkpoints.interval = to_seconds(text); },
      "Also write one this often");
  options.flag("--resume", checkpoints.resume, "Resume from the checkpoint. Without one, start from the beginning");
}

void CommonOptions::complete() {
  checkpoints.named = !checkpoints.file.empty();
  checkpoints.expected = checkpoints.named || checkpoints.time_limit || checkpoints.interval || checkpoints.resume;
  if (checkpoints.expected && repeat) {
    throw InputError("--repeat times whole runs, and so takes no time limit, checkpoint or --resume");
  }
  if (checkpoints.named) return;
  io::Location const target = io::Location::parse(output);
  std::string stem = output.empty() ? command_name : target.names_object() ? target.object : "";
  std::ranges::replace_if(
      stem, [](char c) { return c == '/' || c == ' '; }, '.');
  checkpoints.file = io::with_ending(target.file.string() + stem, ".checkpoint").string();
}

}  // namespace quadriga::app
