// SHTns on the GPU, for scalars on Gauss grids. It gets the layout that it is fastest in, with rings as the fast axis.
#include <complex>
#include <memory>
#include <stdexcept>

#include "bench/sht/peer.hpp"
// clang-format off
#include <shtns.h>
#include <shtns_cuda.h>
// clang-format on

namespace quadriga::bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
std::shared_ptr<T> on_device(std::size_t count) {
  T* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(T)));
  return {data, cudaFree};
}

template <class T>
void transfer(T* to, T const* from, std::size_t count) {
  check(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDefault));
}

}  // namespace

std::optional<PeerRun> run_peer(Workload const& workload, std::span<std::complex<double>> alm, Timer const& time) {
  if (workload.grid.kind() != sphere::Grid::Kind::gauss || workload.components.spin() > 0) return std::nullopt;
  int const lmax = static_cast<int>(workload.band.lmax());
  int const rings = static_cast<int>(workload.grid.rings()), nphi = static_cast<int>(workload.grid.nphi());
  std::shared_ptr<shtns_info> const plan(shtns_create(lmax, lmax, 1, sht_orthonormal), shtns_destroy);
  shtns_set_grid(plan.get(), shtns_type(sht_quick_init | SHT_THETA_CONTIGUOUS | SHT_ALLOW_GPU), 1e-14, rings, nphi);
  auto const coefficients = on_device<cplx>(2 * alm.size() + 64);  // An analysis clears more than it fills.
  auto const pixels = on_device<double>(plan->nspat), spare = on_device<double>(plan->nspat);
  transfer(coefficients.get(), alm.data(), alm.size());
  auto const synthesize = [&] { cu_SH_to_spat(plan.get(), coefficients.get(), pixels.get(), lmax); };
  auto const analyse = [&](double* map) { cu_spat_to_SH(plan.get(), map, coefficients.get(), lmax); };

  PeerRun run{"SHTns", std::vector<double>(workload.grid.pixels()), {alm.begin(), alm.end()}};
  run.there = time([&] { synthesize(), check(cudaDeviceSynchronize()); });
  std::vector<double> meridians(plan->nspat);
  transfer(meridians.data(), pixels.get(), meridians.size());
  for (std::size_t i = 0; i < run.map.size(); ++i) run.map[i] = meridians[i % nphi * plan->nlat_padded + i / nphi];
  transfer(spare.get(), pixels.get(), meridians.size());  // An analysis overwrites its map.
  analyse(pixels.get());
  check(cudaDeviceSynchronize());
  transfer(run.alm_back.data(), coefficients.get(), alm.size());
  run.back = time([&] { analyse(spare.get()), check(cudaDeviceSynchronize()); });
  return run;
}

}  // namespace quadriga::bench
