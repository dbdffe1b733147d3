#include "apps/sht/commands.hpp"

#include "apps/sht/definitions.hpp"

namespace quadriga::app::sht {
namespace {

class SkyCommand final : public RequestCommand {
 public:
  using Writes = std::vector<std::string>;
  using Define = void (*)(Options&, Request&);

  SkyCommand(CommandHelp help, Define definition, sphere::Operation operation, Writes writes, Picture picture)
      : help_(std::move(help)), define_(definition), writes_(std::move(writes)), picture_(picture) {
    request_.operation = operation;
  }

  [[nodiscard]] CommandHelp help() const override { return help_; }

  void define(Options& options) override { define_(options, request_); }

  [[nodiscard]] std::vector<std::string> inputs() const override { return request_.files(); }
  [[nodiscard]] Picture picture() const override { return picture_; }
  [[nodiscard]] bool has_checkpoints() const override { return true; }
  [[nodiscard]] std::vector<std::string> formats() const override { return writes_; }

  [[nodiscard]] Request& request() override { return request_; }
  void run(Job& job) override { run_request(job, request_); }

 private:
  CommandHelp help_;
  Define define_;
  Writes writes_;
  Picture picture_;
  Request request_;
};

}  // namespace

Program program() {
  using sphere::Operation;
  SkyCommand::Writes const maps{".nc", ".fits"}, coefficients{".fits"}, fields{".nc"};
  Program made{"quadriga-sht",
               "Spherical harmonic transforms at any spin, on HEALPix, latitude-longitude and reduced grids",
               {}};
  auto const add = [&](CommandHelp help, SkyCommand::Define define, sphere::Operation operation,
                       SkyCommand::Writes const& writes, Picture picture) {
    made.commands.push_back(std::make_unique<SkyCommand>(std::move(help), define, operation, writes, picture));
  };
  add({"synthesis", "Coefficients to a map", "synthesis alm.h5 --grid healpix:512 -o map.fits"}, define_synthesis,
      Operation::synthesis, maps, Picture::map);
  add({"analysis", "A map to coefficients", "analysis map.fits --lmax 1024 -o alm.h5"}, define_analysed_maps,
      Operation::analysis, coefficients, Picture::none);
  add({"adjoint", "The adjoint of synthesis: a sum over pixels with no weights", "adjoint map.h5 -o alm.h5"},
      define_maps, Operation::adjoint, coefficients, Picture::none);
  add({"spectrum", "The power spectra of a map, or the cross spectra of two",
       "spectrum map.fits --mask mask.fits --remove-monopole -o cl.h5"},
      define_spectrum, Operation::spectrum, {".nc", ".txt", ".csv", ".tsv", ".fits"}, Picture::curves);
  add({"smooth", "A map convolved with a beam", "smooth map.fits --fwhm 30arcmin -o smooth.fits"}, define_smooth,
      Operation::smooth, maps, Picture::map);
  add({"simulate", "Gaussian skies with given spectra",
       "simulate cls.txt --grid healpix:512 --count 100 --seed 1 -o skies.h5"},
      define_simulate, Operation::simulate, maps, Picture::map);
  add({"wind", "Vorticity, divergence, stream function and velocity potential", "wind uwnd.nc vwnd.nc -o flow.h5"},
      define_wind, Operation::wind, fields, Picture::map);
  add({"rotate", "A map or coefficients in another frame", "rotate map.fits --to equatorial -o turned.fits"},
      define_rotate, Operation::rotate, maps, Picture::map);
  add({"resample", "A map on another grid", "resample t2m.nc --grid gl:96x192 -o coarse.nc"}, define_resample,
      Operation::resample, maps, Picture::map);
  add({"truncate", "A map without its higher degrees", "truncate z500.nc --lmax 42 -o t42.nc"}, define_truncate,
      Operation::smooth, maps, Picture::map);
  add({"evaluate", "The field of some coefficients at any points", "evaluate alm.h5 --points stars.csv -o values.h5"},
      define_evaluate, Operation::evaluate, {".nc", ".csv", ".tsv", ".fits"}, Picture::none);
  add({"gradient", "The eastward and northward derivatives of a scalar", "gradient z500.nc -o slopes.nc"},
      define_gradient, Operation::gradient, fields, Picture::map);
  add({"laplacian", "The Laplacian of a scalar, or its inverse", "laplacian z500.nc -o curvature.nc"}, define_laplacian,
      Operation::laplacian, maps, Picture::map);
  return made;
}

}  // namespace quadriga::app::sht
