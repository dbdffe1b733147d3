// Times transforms, checks each by direct sums, and on one rank runs a peer on the same data.
// Usage: bench-sht [--portable] [--no-peer] [WORKLOAD]...
// A workload is gl:LMAX, cc:LMAX, f1:LMAX, dh:LMAX, mw:LMAX, octahedral:N or healpix:NSIDE. The last two go to
// lmax = N - 1 and 2 nside - 1. It may be followed by ,spin=S and by ,batch=N.
#include <cstdio>
#include <string>
#include <vector>

#include "bench/sht/report.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"
#include "quadriga/core/sphere/analysis.hpp"
#include "quadriga/core/sphere/fields.hpp"

namespace quadriga::bench {
namespace {

using sphere::Complex;

struct Choices {
  bool portable = false, with_peer = true;
};

std::span<std::complex<double>> as_standard(PinnedVector<Complex> const& values) {
  return {reinterpret_cast<std::complex<double>*>(values.data()), values.size()};
}

/// Times `work` by itself, by its stages, and with its input and output copied from and to the host.
template <class In, class Out>
Timing time(sphere::Transform& transform, Vector<In> const& input, PinnedVector<In> const& host_input,
            Vector<Out> const& output, PinnedVector<Out> const& host_output, std::function<void()> const& work) {
  Context const& context = transform.context();
  Index const runs = std::clamp(static_cast<Index>(0.3 / wall_seconds(context, work)), Index{3}, Index{101});
  Timing timing{median_seconds(context, runs, work)};
  transform.measure(&timing.costs);
  work();
  transform.measure(nullptr);
  copy(context.exec(), host_input, input);
  timing.with_transfers = median_seconds(context, 3, [&] {
    copy(context.exec(), input, host_input);
    work();
    copy(context.exec(), host_output, output);
  });
  return timing;
}

bool measure(Context const& context, Workload const& workload, Choices choices, double peak) {
  auto const& [grid, band, components, batch] = workload;
  bool const exact = grid.kind() != sphere::Grid::Kind::healpix;
  std::optional<sphere::Transform> transform;
  std::optional<sphere::Analysis> analysis;
  sphere::TransformOptions const options{choices.portable, components, batch};
  double const planning = wall_seconds(context, [&] {
    transform.emplace(context, workload.grid, workload.band, options);
    if (exact) analysis.emplace(*transform);
  });
  Index const size = transform->alm_size();
  auto const alm = allocate<Complex>("quadriga::bench::alm", batch * size);
  auto const alm_back = allocate<Complex>("quadriga::bench::alm_back", length(alm));
  auto const map = allocate<double>("quadriga::bench::map", batch * transform->map_size());
  auto const host_alm = allocate<Complex, PinnedMemory>("quadriga::bench::host_alm", length(alm));
  auto const host_back = allocate<Complex, PinnedMemory>("quadriga::bench::host_back", length(alm));
  auto const host_map = allocate<double, PinnedMemory>("quadriga::bench::host_map", length(map));
  for (Index entry = 0; entry < batch; ++entry) {
    sphere::randomize(context, band, {0, static_cast<std::uint64_t>(entry)}, slice(alm, entry * size, size),
                      components);
  }

  Timing const there =
      time(*transform, alm, host_alm, map, host_map, [&] { transform->synthesis(alm, map, options.batch); });
  Timing const back = time(*transform, map, host_map, alm_back, host_back, [&] {
    if (!exact) return transform->adjoint(map, alm_back, options.batch);
    analysis->run(map, alm_back, options.batch);
  });
  Measurement const measured{workload,
                             planning,
                             there,
                             back,
                             as_standard(host_alm),
                             {host_map.data(), host_map.size()},
                             as_standard(host_back),
                             exact ? std::span(analysis->weights()) : std::span<double const>()};
  bool const verified = report(context, measured, peak);
  return (!choices.with_peer || context.ranks() > 1 || report_peer(context, measured)) && verified;
}

bool run(Session const& session, std::vector<std::string> workloads) {
  Choices const choices{std::erase(workloads, "--portable") > 0, std::erase(workloads, "--no-peer") == 0};
  if (workloads.empty()) {
    workloads = runs_on_host ? std::vector<std::string>{"gl:1023", "healpix:512"}
                             : std::vector<std::string>{"gl:1023",
                                                        "gl:2047",
                                                        "gl:4095",
                                                        "gl:8191",
                                                        "gl:2047,spin=1",
                                                        "gl:1023,batch=16",
                                                        "healpix:2048",
                                                        "healpix:2048,spin=2",
                                                        "octahedral:1280,batch=16"};
  }
  double const peak = runs_on_host ? host_peak_flops(session.context()) : 0;
  print_heading(session, peak);
  bool right = true;
  for (std::string const& text : workloads) right &= measure(session.context(), Workload::parse(text), choices, peak);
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
