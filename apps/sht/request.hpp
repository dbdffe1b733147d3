// What the user asked for, and how that and the input's own settings decide the transform.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/common/job.hpp"
#include "quadriga/io/sphere/coefficient_file.hpp"
#include "quadriga/io/sphere/map_file.hpp"
#include "quadriga/io/sphere/results.hpp"

namespace quadriga::app::sht {

/// The options of all the commands. Each command takes some of them.
struct Request {
  std::string input, second_input, mask, ring_weights;
  io::SkySettings settings;
  std::vector<Index> fields;
  Index iterations = 3;
  bool converge = false;
  bool remove_monopole = false;
};

/// An input that is open. With no file, it is random.
template <class File>
struct Input {
  std::optional<File> file;
  io::SkyLayout layout;
};

[[nodiscard]] Input<io::CoefficientFile> open_coefficients(Job& job, Request const& request);

/// `like` is the layout of a first input, which this one must share.
[[nodiscard]] Input<io::MapFile> open_maps(Job& job, Request const& request, std::string const& name,
                                           std::optional<io::SkyLayout> const& like = {});

[[nodiscard]] io::MapFile open_mask(Job& job, Request const& request, sphere::Grid const& grid);

/// Puts the sizes in the summary.
void report_layout(Job& job, io::SkyLayout const& layout);

/// Names the work in a message about memory.
[[nodiscard]] std::string describe(io::SkyLayout const& layout);

void run_synthesis(Job& job, Request const& request);
void run_adjoint(Job& job, Request const& request);
void run_analysis(Job& job, Request const& request);
void run_spectrum(Job& job, Request const& request);

}  // namespace quadriga::app::sht
