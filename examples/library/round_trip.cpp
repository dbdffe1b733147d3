// Makes a map from random harmonic coefficients, doubles it in a kernel of its own, and analyses it again.
// Run it alone or under mpirun.
#include <cstdio>
#include <exception>

#include "quadriga/core/runtime/session.hpp"
#include "quadriga/core/sphere/analysis.hpp"
#include "quadriga/core/sphere/fields.hpp"
#include "quadriga/version.hpp"

namespace {

using namespace quadriga;

/// The largest error in any rank's coefficients.
double round_trip(Context const& context, Index lmax) {
  sphere::Band const band(lmax, lmax);
  sphere::Transform transform(context, sphere::Grid::minimal(sphere::Grid::Kind::gauss, lmax), band);
  sphere::Analysis analysis(transform);

  // Each of these is this rank's share, in the memory of its device.
  auto const alm = allocate<sphere::Complex>("example::alm", transform.alm_size());
  auto const found = allocate<sphere::Complex>("example::found", transform.alm_size());
  auto const map = allocate<double>("example::map", transform.map_size());

  sphere::randomize(context, band, {.seed = 1}, alm);
  transform.synthesis(alm, map);
  Kokkos::parallel_for(
      "example::double_map", range(context.exec(), length(map)), KOKKOS_LAMBDA(Index i) { map(i) *= 2; });
  analysis.run(map, found);

  double error = 0;
  Kokkos::parallel_reduce(
      "example::compare", range(context.exec(), length(alm)),
      KOKKOS_LAMBDA(Index i, double& largest) {
        double const difference = Kokkos::abs(found(i) - 2.0 * alm(i));
        if (difference > largest) largest = difference;
      },
      Kokkos::Max<double>(error));
  return context.comm().all_reduce(error, Reduce::max);
}

}  // namespace

int main() {
  World const world;  // MPI.
  try {
    Session const session(world);  // Kokkos, on this rank's cores or GPU.
    Context const& context = session.context();
    double const error = round_trip(context, 63);
    if (context.rank() == 0) {
      std::printf("Quadriga %s on %s, ranks: %d, largest error: %.1e\n", QUADRIGA_VERSION, backend_name().c_str(),
                  context.ranks(), error);
    }
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    world.abort(1);
  }
}
