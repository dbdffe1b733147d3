// Times spin-0 transforms, checks each by direct sums, and on one rank runs a peer on the same data.
// Usage: bench-sht [--portable] [--no-peer] [gl:LMAX | healpix:NSIDE]...      HEALPix goes to lmax = 2 nside - 1.
#include <cstdio>
#include <string>
#include <vector>

#include "bench/sht/report.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"
#include "quadriga/core/sphere/analysis.hpp"
#include "quadriga/core/sphere/fields.hpp"

namespace quadriga::bench {
namespace {

using sphere::Band;
using sphere::Grid;

constexpr Index runs = runs_on_host ? 7 : 21;

struct Choices {
  bool portable = false, with_peer = true;
};

std::span<std::complex<double>> as_standard(std::vector<sphere::Complex>& values) {
  return {reinterpret_cast<std::complex<double>*>(values.data()), values.size()};
}

bool measure(Context const& context, Grid const& grid, Band const& band, Choices choices) {
  bool const exact = grid.kind() == Grid::Kind::gauss;
  std::optional<sphere::Transform> transform;
  double const planning = wall_seconds(
      context, [&] { transform.emplace(context, grid, band, sphere::TransformOptions{choices.portable}); });
  sphere::Analysis analysis(*transform);
  auto const alm = allocate<sphere::Complex>("quadriga::bench::alm", transform->band_share().size());
  auto const alm_back = allocate<sphere::Complex>("quadriga::bench::alm_back", length(alm));
  auto const map = allocate<double>("quadriga::bench::map", transform->grid_share().size());
  sphere::randomize(context, band, {}, alm);

  double const there = median_seconds(context, runs, [&] { transform->synthesis(alm, map); });
  double const back = exact ? median_seconds(context, runs, [&] { analysis.run(map, alm_back); })
                            : median_seconds(context, runs, [&] { transform->adjoint(map, alm_back); });

  auto host_alm = to_host(context.exec(), alm), host_back = to_host(context.exec(), alm_back);
  auto const host_map = to_host(context.exec(), map);
  auto const weights = exact ? std::span(analysis.weights()) : std::span<double const>();
  Measurement const measured{
      grid, band, planning, there, back, as_standard(host_alm), host_map, as_standard(host_back), weights};
  bool const verified = report(context, measured);
  return (!choices.with_peer || context.ranks() > 1 || report_peer(context, measured)) && verified;
}

bool run(Session const& session, std::vector<std::string> workloads) {
  Choices const choices{std::erase(workloads, "--portable") > 0, std::erase(workloads, "--no-peer") == 0};
  if (workloads.empty()) {
    workloads = runs_on_host ? std::vector<std::string>{"gl:1023", "healpix:512"}
                             : std::vector<std::string>{"gl:1023", "gl:2047", "gl:4095", "gl:8191", "healpix:2048"};
  }
  print_heading(session);
  bool right = true;
  for (std::string const& workload : workloads) {
    bool const gauss = workload.starts_with("gl:");
    if (!gauss && !workload.starts_with("healpix:")) throw InputError(workload + " is not gl:LMAX or healpix:NSIDE");
    Index const size = std::stoi(workload.substr(workload.find(':') + 1)), lmax = gauss ? size : 2 * size - 1;
    Grid const grid = gauss ? Grid::gauss(lmax + 1, 2 * lmax + 2) : Grid::healpix(size);
    right &= measure(session.context(), grid, {lmax, lmax}, choices);
  }
  return right;
}

}  // namespace
}  // namespace quadriga::bench

int main(int argc, char** argv) {
  quadriga::World const world;
  quadriga::Session const session(world);
  try {
    return quadriga::bench::run(session, {argv + 1, argv + argc}) ? 0 : 1;
  } catch (std::exception const& error) {
    std::fprintf(stderr, "bench-sht: %s\n", error.what());
    return 2;
  }
}
