// What the user asked for, and how that and the input's own settings decide the transform.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "apps/common/job.hpp"
#include "quadriga/core/sphere/filters.hpp"
#include "quadriga/io/sphere/coefficient_file.hpp"
#include "quadriga/io/sphere/map_file.hpp"
#include "quadriga/io/sphere/wind_file.hpp"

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

  /// Some may be empty, or generators.
  [[nodiscard]] std::vector<std::string> files() const { return {input, second_input, mask, ring_weights, beam}; }
};

/// An input that is open. With no file, it is random.
template <class File>
struct Input {
  std::optional<File> file;
  io::SkyLayout layout;
};

/// One or two inputs of maps with the same layout. Each reader fills in this rank's share of an entry, with all its
/// components; where there is none, the input is random.
struct MapSources {
  io::SkyLayout layout;
  std::vector<std::function<void(Index entry, std::span<double>)>> readers;
};

struct WindInput {
  MapSources maps;  ///< Of spin 1.
  io::WindAxes axes;
};

struct ModelInput {
  io::SkyLayout layout;
  sphere::SkyModel model;
  sphere::Filters beam;
};

/// What --ordering does to a file that states its own: it overrules that, or it is for the maps that are written.
enum class Reordering { on_reading, on_writing };

[[nodiscard]] Input<io::CoefficientFile> open_coefficients(Job& job, Request const& request);
[[nodiscard]] MapSources open_maps(Job& job, Request const& request, Reordering reordering = Reordering::on_reading);
[[nodiscard]] WindInput open_winds(Job& job, Request const& request);
[[nodiscard]] ModelInput open_model(Job& job, Request const& request);
[[nodiscard]] io::MapFile open_mask(Job& job, Request const& request, sphere::Grid const& grid);

/// No filters if the request has no beam.
[[nodiscard]] sphere::Filters open_beam(Job& job, Request const& request, io::SkyLayout const& layout);

/// Throws InputError for a batch whose items could not be counted.
void require_storable_size(io::SkyLayout const& layout);

/// Puts the sizes in the summary.
void report_layout(Job& job, io::SkyLayout const& layout);

/// Names the work in a message about memory.
[[nodiscard]] std::string describe(io::SkyLayout const& layout);

void run_synthesis(Job& job, Request const& request);
void run_simulate(Job& job, Request const& request);
void run_adjoint(Job& job, Request const& request);
void run_analysis(Job& job, Request const& request);
void run_spectrum(Job& job, Request const& request);
void run_smooth(Job& job, Request const& request);
void run_wind(Job& job, Request const& request);

}  // namespace quadriga::app::sht
