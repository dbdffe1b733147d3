#include "bench/sht/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "bench/sht/peer.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"
#include "quadriga/core/sphere/direct_sum.hpp"

namespace quadriga::bench {
namespace {

template <class A, class B>
double largest_difference(A const& a, B const& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

std::string round_trip(Context const& context, Measurement const& measured, sphere::HostCoefficients back) {
  if (measured.weights.empty()) return "";
  return fmt::format("{:.1e}", comm_of(context).all_reduce(largest_difference(back, measured.alm), Reduce::max));
}

}  // namespace

void print_heading(Session const& session) {
  Communicator const& comm = comm_of(session.context());
  if (comm.rank() != 0) return;
  fmt::print("{} {}\nranks: {}; host threads of each: {}. Back is analysis on gl, and the adjoint on HEALPix.\n",
             backend_name(), session.placement().device_name, comm.size(), session.placement().most_threads);
  fmt::print("{:<16} {:>5} {:>9} {:>10} {:>10} {:>15} {:>10}\n", "grid", "lmax", "plan ms", "synth. ms", "back ms",
             "GFLOP/s of each", "round trip");
}

bool report(Context const& context, Measurement const& measured) {
  sphere::DirectSum const direct{comm_of(context), measured.grid, measured.band};
  double const of_map = direct.synthesis_error(measured.alm, measured.map);
  double const of_back = direct.adjoint_error(measured.map, measured.weights, measured.alm_back);
  bool const verified = std::max(of_map, of_back) <= direct.tolerance();
  std::string const error = round_trip(context, measured, measured.alm_back);
  // 6 flops for each coefficient and ring pair, whether or not the term is skipped.
  double const gigaflop = 6e-9 * static_cast<double>(measured.band.size() * measured.grid.pairs());
  if (comm_of(context).rank() == 0) {
    fmt::print("{:<16} {:>5} {:>9.1f} {:>10.3f} {:>10.3f} {:>7.0f} {:>7.0f} {:>10}  {}\n", measured.grid.name(),
               measured.band.lmax(), 1e3 * measured.planning, 1e3 * measured.there, 1e3 * measured.back,
               gigaflop / measured.there, gigaflop / measured.back, error, verified ? "verified" : "WRONG");
  }
  return verified;
}

bool report_peer(Context const& context, Measurement const& measured) {
  constexpr Index runs = 3;
  auto const peer = plan_peer(measured.grid, measured.band);
  if (!peer) return true;
  std::vector<double> map(measured.map.size());
  std::vector<std::complex<double>> alm(measured.alm.size());
  double const there = median_seconds(context, runs, [&] { peer->synthesis(measured.alm, map); });
  double const back = median_seconds(context, runs, [&] { peer->back(map, alm); });
  double const difference = largest_difference(map, measured.map) / *std::max_element(map.begin(), map.end());
  fmt::print("{:>22} {:>9} {:>10.3f} {:>10.3f} {:>15} {:>10}  differs by {:.0e}\n", peer->name, "", 1e3 * there,
             1e3 * back, "", round_trip(context, measured, alm), difference);
  return difference < 1e-8;  // The rounding of its recurrence near the poles, at lmax 8191.
}

}  // namespace quadriga::bench
