#include "bench/sht/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "bench/sht/peer.hpp"
#include "quadriga/core/runtime/host_threads.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"
#include "quadriga/core/sphere/legendre/packs.hpp"
#include "quadriga/core/sphere/verify/direct_sum.hpp"

namespace quadriga::bench {
namespace {

template <class A, class B>
double largest_difference(A const& a, B const& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::norm(a[i] - b[i]));
  return std::sqrt(largest);
}

std::string round_trip(Context const& context, Measurement const& measured, sphere::HostCoefficients back) {
  if (measured.weights.empty()) return "";
  return fmt::format(", round trip {:.1e}",
                     comm_of(context).all_reduce(largest_difference(back, measured.alm), Reduce::max));
}

template <class T>
std::span<T> entry_of(Measurement const& measured, std::span<T> batch, Index entry) {
  std::size_t const size = batch.size() / measured.workload.batch;
  return batch.subspan(entry * size, size);
}

char const* way_back(Measurement const& measured) { return measured.weights.empty() ? "adjoint" : "analysis"; }

}  // namespace

double host_peak_flops(Context const& context) {
  using sphere::detail::Pack;
  constexpr int chains = 12, steps = 4'000'000;
  std::vector<double> results(host_threads(), 0.5);
  double const seconds = median_seconds(context, 7, [&] {
    on_host_threads(host_threads(), [&](int thread) {
      Pack const factor = Pack{} + 1 / (2 + results[thread]);
      std::array<Pack, chains> values;
      for (int i = 0; i < chains; ++i) values[i] = factor * i;
      for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 12
        for (Pack& value : values) value = value * factor + factor;
      }
      for (int i = 1; i < chains; ++i) values[0] += values[i];
      for (int lane = 0; lane < sphere::detail::pack_lanes; ++lane) results[thread] += values[0][lane];
    });
  });
  int const threads = comm_of(context).all_reduce(host_threads(), Reduce::sum);
  return 2.0 * chains * steps * sphere::detail::pack_lanes * threads / seconds;
}

void print_heading(Session const& session, double peak) {
  Communicator const& comm = comm_of(session.context());
  if (comm.rank() != 0) return;
  fmt::print("{} {}\nranks: {}; host threads of each: {}{}\n", backend_name(), session.placement().device_name,
             comm.size(), session.placement().most_threads,
             peak > 0 ? fmt::format("; their FMA peak: {:.0f} GFLOP/s", 1e-9 * peak) : "");
  fmt::print("{:<22} {:>9} {:>9} {:>9} {:>9} {:>11} {:>9}\n", "ms for each entry", "total", "Legendre", "FFT",
             "exchange", "with copies", "GFLOP/s");
}

bool report(Context const& context, Measurement const& measured, double peak) {
  auto const& [grid, band, components, batch] = measured.workload;
  sphere::DirectSum const direct{comm_of(context), grid, band, 0, components};
  double error = 0;
  for (Index const entry : std::set{Index{0}, batch - 1}) {
    auto const map = entry_of(measured, measured.map, entry);
    error = std::max({error, direct.synthesis_error(entry_of(measured, measured.alm, entry), map),
                      direct.adjoint_error(map, measured.weights, entry_of(measured, measured.alm_back, entry))});
  }
  bool const verified = error <= direct.tolerance();
  std::string const there_and_back = round_trip(context, measured, measured.alm_back);
  if (comm_of(context).rank() != 0) return verified;

  fmt::print("{}, lmax {}, spin {}, batch {}: planned in {:.3f} s{}, {}\n", grid.name(), band.lmax(), components.spin(),
             batch, measured.planning, there_and_back, verified ? "verified" : "WRONG");
  for (auto const& [name, timing] : {std::pair("synthesis", measured.there), {way_back(measured), measured.back}}) {
    double const unit = 1e3 / static_cast<double>(batch), rate = timing.costs.flops / timing.on_device;
    fmt::print("  {:<20} {:>9.4f} {:>9.3f} {:>9.3f} {:>9.3f} {:>11.3f} {:>9.0f}{}\n", name, unit * timing.on_device,
               unit * timing.costs.legendre_seconds, unit * timing.costs.fft_seconds,
               unit * timing.costs.exchange_seconds, unit * timing.with_transfers, 1e-9 * rate,
               peak > 0 ? fmt::format("  {:.0f}% of peak", 100 * rate / peak) : "");
  }
  return verified;
}

bool report_peer(Context const& context, Measurement const& measured) {
  constexpr Index runs = 5;
  auto const peer = run_peer(measured.workload, entry_of(measured, measured.alm, 0),
                             [&](std::function<void()> const& work) { return median_seconds(context, runs, work); });
  if (!peer) return true;
  double const difference =
      largest_difference(peer->map, entry_of(measured, measured.map, 0)) / *std::ranges::max_element(peer->map);
  fmt::print("  {}: synthesis {:.3f}, {} {:.3f}{}, maps differ by {:.0e}\n", peer->name, 1e3 * peer->there,
             way_back(measured), 1e3 * peer->back, round_trip(context, measured, peer->alm_back), difference);
  return difference < 1e-8;  // The rounding of its recurrence near the poles, at lmax 8191.
}

}  // namespace quadriga::bench
