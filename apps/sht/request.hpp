// What the user asked for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/common/job.hpp"
#include "quadriga/core/sphere/pipeline.hpp"
#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::app::sht {

inline constexpr Index most_entries = 1'000'000'000;

/// The options of all the commands. Each command takes some of them.
struct Request {
  sphere::Operation operation = sphere::Operation::analysis;
  std::string input, second_input, mask, ring_weights, beam;
  io::SkySettings settings;
  std::vector<Index> fields;
  bool single = false;
  std::optional<Index> chunk;
  Index iterations = sphere::PipelineOptions().iterations;
  bool converge = false;
  bool remove_monopole = false;
  std::optional<double> fwhm;  ///< In radians.
  std::optional<Index> count;
  bool text_holds_cl = false;
  double radius = sphere::PipelineOptions().radius;
  std::optional<double> fill;  ///< What the holes of a wind are taken as.

  /// Some may be empty, or generators.
  [[nodiscard]] std::vector<std::string> files() const { return {input, second_input, mask, ring_weights, beam}; }
};

/// Reads, computes, writes and reports.
void run_request(Job& job, Request const& request);

}  // namespace quadriga::app::sht
