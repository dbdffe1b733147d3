#include <libsharp/sharp.h>
#include <libsharp/sharp_almhelpers.h>
#include <libsharp/sharp_geomhelpers.h>

#include <array>

#include "bench/sht/peer.hpp"

namespace quadriga::bench {

std::optional<PeerRun> run_peer(Workload const& workload, std::span<std::complex<double>> alm, Timer const& time) {
  sphere::Grid const& grid = workload.grid;
  sphere::Band const& band = workload.band;
  bool const healpix = grid.kind() == sphere::Grid::Kind::healpix;
  if (!healpix && grid.kind() != sphere::Grid::Kind::gauss) return std::nullopt;
  sharp_geom_info* rings = nullptr;
  sharp_alm_info* modes = nullptr;
  if (healpix) {
    sharp_make_weighted_healpix_geom_info(static_cast<int>(grid.nside()), 1, nullptr, &rings);
  } else {
    int const nphi = static_cast<int>(grid.nphi());
    sharp_make_gauss_geom_info(static_cast<int>(grid.rings()), nphi, 0, 1, nphi, &rings);
  }
  sharp_make_triangular_alm_info(static_cast<int>(band.lmax()), static_cast<int>(band.mmax()), 1, &modes);
  PeerRun run{"libsharp", std::vector<double>(workload.components.count() * grid.pixels()), {alm.begin(), alm.end()}};
  auto const execute = [&](sharp_jobtype job, std::complex<double>* coefficients) {
    std::array alms{coefficients, coefficients + band.size()};
    std::array maps{run.map.data(), run.map.data() + grid.pixels()};
    sharp_execute(job, static_cast<int>(workload.components.spin()), alms.data(), maps.data(), rings, modes, SHARP_DP,
                  nullptr, nullptr);
  };
  run.there = time([&] { execute(SHARP_Y, alm.data()); });
  run.back = time([&] { execute(healpix ? SHARP_Yt : SHARP_YtW, run.alm_back.data()); });
  sharp_destroy_alm_info(modes);
  sharp_destroy_geom_info(rings);
  return run;
}

}  // namespace quadriga::bench
