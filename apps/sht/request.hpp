// What the user asked for, and the commands that do it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/common/job.hpp"
#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::app::sht {

inline constexpr Index most_entries = 1'000'000'000;

/// The options of all the commands. Each command takes some of them.
struct Request {
  std::string input, second_input, mask, ring_weights, beam;
  io::SkySettings settings;
  std::vector<Index> fields;
  bool single = false;
  std::optional<Index> chunk;
  Index iterations = 3;
  bool converge = false;
  bool remove_monopole = false;
  std::optional<double> fwhm;  ///< In radians.
  std::optional<Index> count;
  bool text_holds_cl = false;
  double radius = 6.37122e6;
  std::optional<double> fill;  ///< What the holes of a wind are taken as.

  /// Some may be empty, or generators.
  [[nodiscard]] std::vector<std::string> files() const { return {input, second_input, mask, ring_weights, beam}; }
};

void run_synthesis(Job& job, Request const& request);
void run_simulate(Job& job, Request const& request);
void run_adjoint(Job& job, Request const& request);
void run_analysis(Job& job, Request const& request);
void run_spectrum(Job& job, Request const& request);
void run_smooth(Job& job, Request const& request);
void run_wind(Job& job, Request const& request);

}  // namespace quadriga::app::sht
