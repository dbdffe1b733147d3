// Every input is read as a table of spectra and as a beam.
#include <cmath>

#include "quadriga/io/sphere/beam_file.hpp"
#include "quadriga/io/sphere/spectrum_file.hpp"
#include "tests/fuzz/fuzz.hpp"

int main(int argc, char** argv) {
  using namespace quadriga;
  return fuzz::run(argc, argv, [](std::string_view input) {
    if (input.find("\x89HDF") != std::string_view::npos) return;  // That parser is HDF5's.
    io::Location const location{fuzz::as_file(input)};
    fuzz::accepts([&] {
      sphere::SkyModel const model = io::read_spectra(location, {}, false).model;
      fuzz::expect(!model.cl.empty(), "a degree");
      for (sphere::Matrix3 const& root : model.roots(4)) {
        for (auto const& row : root) fuzz::expect(std::isfinite(row[0] + row[1] + row[2]), "finite amplitudes");
      }
    });
    for (auto const& [component, window] : io::read_beam(location, sphere::Components::polarised(), 2)) {
      fuzz::expect(window.size() >= 3 && std::isfinite(window[2]), "a window up to lmax");
    }
  });
}
