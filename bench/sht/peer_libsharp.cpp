#include <libsharp/sharp.h>
#include <libsharp/sharp_almhelpers.h>
#include <libsharp/sharp_geomhelpers.h>

#include <array>
#include <memory>

#include "bench/sht/peer.hpp"

namespace quadriga::bench {

std::optional<Peer> plan_peer(Workload const& workload) {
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
  auto const execute = [workload, geometry = std::shared_ptr<sharp_geom_info>(rings, sharp_destroy_geom_info),
                        layout = std::shared_ptr<sharp_alm_info>(modes, sharp_destroy_alm_info)](
                           sharp_jobtype job, std::complex<double>* alm, double* map) {
    std::array alms{alm, alm + workload.band.size()};
    std::array maps{map, map + workload.grid.pixels()};
    sharp_execute(job, static_cast<int>(workload.components.spin()), alms.data(), maps.data(), geometry.get(),
                  layout.get(), SHARP_DP, nullptr, nullptr);
  };
  return Peer{"libsharp", [=](auto alm, auto map) { execute(SHARP_Y, alm.data(), map.data()); },
              [=](auto map, auto alm) { execute(healpix ? SHARP_Yt : SHARP_YtW, alm.data(), map.data()); }};
}

}  // namespace quadriga::bench
