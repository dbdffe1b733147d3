// Thomson's problem as a plugin: the electrostatic energy of N unit charges on the unit sphere. The variables are the
// height and the longitude of each charge, and --plugin-arg is N. For 12 the minimum is the icosahedron's 49.165253058.
#include <quadriga/io/optimize/plugin.h>

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Thomson {
  int charges = 0;
  std::vector<double> lower, upper;
  bool started_kokkos = false;
};

/// A shared Kokkos is the program's, and is already running. A static one is this plugin's own copy.
bool start_kokkos(quadriga_plugin_setup const& setup) {
  if (Kokkos::is_initialized()) return false;
  std::string words[] = {
      "thomson", "--kokkos-disable-warnings", "--kokkos-device-id=" + std::to_string(setup.device),
      (KOKKOS_VERSION >= 30700 ? "--kokkos-num-threads=" : "--kokkos-threads=") + std::to_string(setup.threads)};
  char* arguments[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
  int count = 4;
  Kokkos::initialize(count, arguments);
  return true;
}

void score(int charges, quadriga_plugin_batch const batch) {
  Kokkos::parallel_for(
      "thomson::energy", batch.count, KOKKOS_LAMBDA(std::int64_t point) {
        auto const x = [&](int d) { return batch.points[point * batch.point_stride + d * batch.coordinate_stride]; };
        double energy = 0;
        for (int i = 0; i < charges; ++i) {
          for (int j = 0; j < i; ++j) {
            double const a = x(2 * i), b = x(2 * j);
            double const cosine = a * b + std::sqrt((1 - a * a) * (1 - b * b)) * std::cos(x(2 * i + 1) - x(2 * j + 1));
            energy += 1 / std::sqrt(2 - 2 * cosine);
          }
        }
        batch.values[point] = energy;
      });
  Kokkos::fence();
}

/// No exception may leave a C function.
template <class Work>
int attempt(char* message, Work const& work) {
  try {
    work();
    return 0;
  } catch (std::exception const& error) {
    std::snprintf(message, QUADRIGA_PLUGIN_MESSAGE_SIZE, "%s", error.what());
    return 1;
  }
}

}  // namespace

int quadriga_plugin_version() { return QUADRIGA_PLUGIN_VERSION; }

int quadriga_plugin_open(quadriga_plugin_setup* setup) {
  return attempt(setup->message, [&] {
    long const charges = std::strtol(setup->argument, nullptr, 10);
    if (charges < 2 || charges > 10'000)
      throw std::invalid_argument("--plugin-arg is the number of charges, from 2 to 10000");
    auto problem = std::make_unique<Thomson>();
    problem->charges = static_cast<int>(charges);
    for (int i = 0; i < charges; ++i) {  // Two turns of longitude, so that no charge is trapped at an end.
      problem->lower.insert(problem->lower.end(), {-1, -6.3});
      problem->upper.insert(problem->upper.end(), {1, 6.3});
    }
    problem->started_kokkos = start_kokkos(*setup);
    setup->dimension = 2 * charges;
    setup->lower = problem->lower.data();
    setup->upper = problem->upper.data();
    setup->wants_host_memory = Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>::accessible;
    setup->state = problem.release();
  });
}

int quadriga_plugin_score(void* state, quadriga_plugin_batch const* batch) {
  return attempt(batch->message, [&] { score(static_cast<Thomson*>(state)->charges, *batch); });
}

void quadriga_plugin_close(void* state) {
  std::unique_ptr<Thomson> const problem(static_cast<Thomson*>(state));
  if (problem->started_kokkos) Kokkos::finalize();
}
