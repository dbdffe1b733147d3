// quadriga-sht: spherical harmonic transforms, and whole jobs that are built on them.
#include <numbers>

#include "apps/common/program.hpp"
#include "apps/sht/request.hpp"
#include "quadriga/io/sphere/results.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app::sht {
namespace {

void define_sizes(Options& options, Request& request) {
  io::SkySettings& settings = request.settings;
  options.custom(
      "--lmax", "N",
      [&](std::string const& text) { settings.lmax = sphere::Band(to_integer(text, {.least = 0}), 0).lmax(); },
      "Highest degree; by default the input's, or what the grid determines");
  options.integer("--mmax", settings.mmax, {0, sphere::Band::largest_degree},
                  "Highest order; by default the input's, or lmax");
  options.custom(
      "--grid", "GRID", [&](std::string const& text) { settings.grid = io::GridChoice::parse(text); },
      "healpix:NSIDE, or gl, cc, f1, dh or mw with an optional :NTHETAxNPHI; by default the input's");
  options.choice("--precision", request.single, {{"double", false}, {"single", true}},
                 "The precision of the numbers that are written");
  options.integer("--chunk", request.chunk, {1, most_entries},
                  "Entries of a batch on the device at a time; by default all that fit");
}

void define_fields(Options& options, Request& request) {
  io::SkySettings& settings = request.settings;
  options.integer("--spin", settings.spin, {0, sphere::Band::largest_degree},
                  "Spin of the field, which above 0 has two components; by default the input's");
  options.choice("--ordering", settings.ordering, {{"ring", io::Ordering::ring}, {"nested", io::Ordering::nested}},
                 "Order of the HEALPix pixels that are read or written; by default the input's");
  options.custom(
      "--fields", "I[,Q,U]",
      [&](std::string const& text) {
        request.fields.clear();
        for (std::string const& field : split(text, ',')) request.fields.push_back(to_integer(field, {.least = 0}));
      },
      "FITS columns or HDF5 components, counted from 0: a scalar, two with --spin, or I, Q and U; by default as the "
      "input names them");
}

void define_planes(Options& options, Request& request) {
  define_fields(options, request);
  options.flag("--scalars", request.settings.scalars,
               "Each column or component, or each of --fields, is a scalar: an entry of the batch");
}

void define_analysis(Options& options, Request& request) {
  options.custom(
      "--iterations", "N|converge",
      [&](std::string const& text) {
        request.converge = io::lower_case(text) == "converge";
        if (request.converge) return;
        if (!io::parse_integer(text)) throw InputError(io::quote(text) + " is neither a whole number nor converge");
        request.iterations = to_integer(text, {0, 1'000'000});
      },
      "On HEALPix: Jacobi steps after the quadrature, or iterate to the least-squares fit", "3");
  options.text("--ring-weights", "FILE", request.ring_weights, "HEALPix ring weights, as in weight_ring_n00512.fits");
  options.text("--mask", "FILE", request.mask, "A map that multiplies the input; its zeros count as UNSEEN");
  options.flag("--remove-monopole", request.remove_monopole, "Subtract the mean of I over the pixels that have data");
}

double to_radians(std::string const& text) {
  constexpr double degree = std::numbers::pi / 180;
  std::string const lower = io::lower_case(text);
  for (auto const& [unit, size] : {std::pair<std::string, double>{"deg", degree},
                                   {"arcmin", degree / 60},
                                   {"arcsec", degree / 3600},
                                   {"rad", 1}}) {
    if (!lower.ends_with(unit)) continue;
    std::string number = lower.substr(0, lower.size() - unit.size());
    number.erase(number.find_last_not_of(' ') + 1);
    return size * to_real(number, {0, 360 * degree / size});
  }
  throw InputError(io::quote(text) + " needs a unit: deg, arcmin, arcsec or rad, as in 30arcmin");
}

void define_beam(Options& options, Request& request) {
  options.custom(
      "--fwhm", "ANGLE", [&](std::string const& text) { request.fwhm = to_radians(text); },
      "Width of a Gaussian beam, as in 10deg or 30arcmin");
  options.text("--beam", "FILE", request.beam, "A beam's window for each l, in FITS, HDF5 or text");
}

void define_maps(Options& options, Request& request) {
  options.required("input", request.input, "Maps in HDF5, NetCDF-4 or HEALPix FITS, or gen:random[:BATCH]");
  define_sizes(options, request);
  define_planes(options, request);
}

void define_synthesis(Options& options, Request& request) {
  options.required("input", request.input, "Coefficients in HDF5, or gen:random[:BATCH]");
  define_sizes(options, request);
  define_planes(options, request);
}

void define_analysed_maps(Options& options, Request& request) {
  define_maps(options, request);
  define_analysis(options, request);
}

void define_spectrum(Options& options, Request& request) {
  define_analysed_maps(options, request);
  options.optional("map2", request.second_input, "A second map, to cross with");
}

void define_smooth(Options& options, Request& request) {
  define_analysed_maps(options, request);
  define_beam(options, request);
}

void define_simulate(Options& options, Request& request) {
  options.required("input", request.input,
                   "Spectra: a CAMB-style text table, a result of spectrum, or a HEALPix FITS table");
  options.integer("--count", request.count, {1, most_entries},
                  "Skies to make, along a batch axis; by default one, without");
  options.flag("--cl", request.text_holds_cl,
               "Columns of text whose names do not say hold C_l, and not l (l + 1) C_l / 2 pi");
  define_sizes(options, request);
  define_fields(options, request);
  define_beam(options, request);
}

void define_wind(Options& options, Request& request) {
  options.required("u", request.input, "The eastward wind in HDF5 or NetCDF-4, as FILE or FILE:/variable");
  options.required("v", request.second_input, "The northward wind");
  options.real("--radius", request.radius, {1e-100, 1e100}, "Of the sphere, in the wind's unit of length");
  options.real("--fill", request.fill, {-1e29, 1e29},
               "The wind where it is missing or outside its valid range; by default such a wind is refused");
  define_sizes(options, request);
}

class SkyCommand : public Command {
 public:
  enum class Writes { hdf5, hdf5_or_fits };
  using Define = void (*)(Options&, Request&);

  SkyCommand(CommandHelp help, Define definition, sphere::Operation operation, Writes writes, Picture picture)
      : help_(std::move(help)), define_(definition), writes_(writes), picture_(picture) {
    request_.operation = operation;
  }

  [[nodiscard]] CommandHelp help() const override { return help_; }

  void define(Options& options) override { define_(options, request_); }

  [[nodiscard]] std::vector<std::string> inputs() const override { return request_.files(); }
  [[nodiscard]] Picture picture() const override { return picture_; }
  [[nodiscard]] bool has_checkpoints() const override { return true; }
  [[nodiscard]] std::vector<std::string> formats() const override {
    return writes_ == Writes::hdf5_or_fits ? std::vector<std::string>{".fits"} : std::vector<std::string>();
  }

  void run(Job& job) override { run_request(job, request_); }

 private:
  CommandHelp help_;
  Define define_;
  Writes writes_;
  Picture picture_;
  Request request_;
};

Program program() {
  using enum SkyCommand::Writes;
  using sphere::Operation;
  Program made{
      "quadriga-sht", "Spherical harmonic transforms at any spin, on HEALPix and latitude-longitude grids", {}};
  auto const add = [&](CommandHelp help, SkyCommand::Define define, sphere::Operation operation,
                       SkyCommand::Writes writes, Picture picture) {
    made.commands.push_back(std::make_unique<SkyCommand>(std::move(help), define, operation, writes, picture));
  };
  add({"synthesis", "Coefficients to a map", "synthesis alm.h5 --grid healpix:512 -o map.fits"}, define_synthesis,
      Operation::synthesis, hdf5_or_fits, Picture::map);
  add({"analysis", "A map to coefficients", "analysis map.fits --lmax 1024 -o alm.h5"}, define_analysed_maps,
      Operation::analysis, hdf5, Picture::none);
  add({"adjoint", "The adjoint of synthesis: a sum over pixels with no weights", "adjoint map.h5 -o alm.h5"},
      define_maps, Operation::adjoint, hdf5, Picture::none);
  add({"spectrum", "The power spectra of a map, or the cross spectra of two",
       "spectrum map.fits --mask mask.fits --remove-monopole -o cl.h5"},
      define_spectrum, Operation::spectrum, hdf5, Picture::curves);
  add({"smooth", "A map convolved with a beam", "smooth map.fits --fwhm 30arcmin -o smooth.fits"}, define_smooth,
      Operation::smooth, hdf5_or_fits, Picture::map);
  add({"simulate", "Gaussian skies with given spectra",
       "simulate cls.txt --grid healpix:512 --count 100 --seed 1 -o skies.h5"},
      define_simulate, Operation::simulate, hdf5_or_fits, Picture::map);
  add({"wind", "Vorticity, divergence, stream function and velocity potential", "wind uwnd.nc vwnd.nc -o flow.h5"},
      define_wind, Operation::wind, hdf5, Picture::map);
  return made;
}

}  // namespace
}  // namespace quadriga::app::sht

int main(int argc, char** argv) { return quadriga::app::run(quadriga::app::sht::program(), argc, argv); }
