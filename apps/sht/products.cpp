#include "apps/sht/products.hpp"

#include "quadriga/io/sphere/wind_file.hpp"

namespace quadriga::app::sht {
namespace {

using Output = std::span<double const>;

Product map_product(Job& job, io::SkyLayout const& layout) {
  return {
      {"map"},
      [&](io::ResultFile& file) { io::create_maps(file, layout); },
      [&](io::ResultFile& file, Index entry, Output map) { io::store_map(job.context(), file, layout, entry, map); },
      [&](std::string const& title, Output map) {
        return draw_maps(job, layout.grid, title, component_names(layout.components), map, sphere::Seen::from_inside);
      }};
}

Product coefficient_product(Job& job, io::SkyLayout const& layout) {
  return {{"alm"},
          [&](io::ResultFile& file) { io::create_coefficients(file, layout); },
          [&](io::ResultFile& file, Index entry, Output alm) {
            io::store_coefficients(job.context(), file, layout, entry,
                                   {reinterpret_cast<std::complex<double> const*>(alm.data()), alm.size() / 2});
          }};
}

Product spectrum_product(Job& job, io::SkyLayout const& layout, std::vector<sphere::Spectrum> const& spectra) {
  std::vector<std::string> names;
  names.reserve(spectra.size());
  for (sphere::Spectrum const& spectrum : spectra) names.push_back("cl/" + spectrum.name);
  return {names, [&, spectra](io::ResultFile& file) { io::create_spectra(file, layout, spectra); },
          [&, spectra](io::ResultFile& file, Index entry, Output cl) {
            io::store_spectra(job.context(), file, layout, spectra, entry, cl);
          },
          [&, spectra](std::string const& title, Output cl) { return draw_spectra(job, title, spectra, cl); }};
}

Product wind_product(Job& job, io::SkyLayout const& layout, double radius) {
  std::vector<std::string> const names(io::wind_fields.begin(), io::wind_fields.end());
  return {names, [&, radius](io::ResultFile& file) { io::create_wind_fields(file, layout, radius); },
          [&](io::ResultFile& file, Index entry, Output maps) {
            io::store_wind_fields(job.context(), file, layout, entry, maps);
          },
          [&, names](std::string const& title, Output maps) {
            return draw_maps(job, layout.grid, title, names, maps, sphere::Seen::from_outside);
          }};
}

}  // namespace

Product product_of(Job& job, io::SkyLayout const& layout, sphere::PipelineOptions const& options, bool two_inputs) {
  switch (options.operation) {
    case sphere::Operation::adjoint:
    case sphere::Operation::analysis:
      return coefficient_product(job, layout);
    case sphere::Operation::spectrum:
      return spectrum_product(job, layout, sphere::spectra_of(layout.components, two_inputs));
    case sphere::Operation::wind:
      return wind_product(job, layout, options.radius);
    default:
      return map_product(job, layout);
  }
}

}  // namespace quadriga::app::sht
