// quadriga-sht: spherical harmonic transforms and power spectra.
#include "apps/common/program.hpp"
#include "apps/sht/request.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::app::sht {
namespace {

void define_transform(Options& options, Request& request) {
  io::SkySettings& settings = request.settings;
  Limits<Index> const degrees{0, sphere::Band::largest_degree};
  options.integer("--lmax", settings.lmax, degrees, "Highest degree; by default the input's, 2 nside or ntheta - 1");
  options.integer("--mmax", settings.mmax, degrees, "Highest order; by default the input's, or lmax");
  options.custom(
      "--spin", "S",
      [&](std::string const& text) {
        settings.spin = to_integer(text);
        if (settings.spin != 0) throw InputError("spin " + text + " is not offered; only spin 0 is");
      },
      "Spin of the field, which must be 0");
  options.custom(
      "--grid", "GRID", [&](std::string const& text) { settings.grid = io::GridChoice::parse(text); },
      "healpix:NSIDE, gl or gl:NTHETAxNPHI; by default the input's, or gl");
  options.choice("--ordering", settings.ordering, {{"ring", io::Ordering::ring}, {"nested", io::Ordering::nested}},
                 "Order of the HEALPix pixels that are read or written; by default the input's");
  options.custom(
      "--fields", "I[,Q,U]",
      [&](std::string const& text) {
        request.fields.clear();
        for (std::string const& field : split(text, ',')) request.fields.push_back(to_integer(field, {.least = 0}));
      },
      "FITS column or HDF5 component to transform, counted from 0");
}

void define_analysis(Options& options, Request& request) {
  options.custom(
      "--iterations", "N|converge",
      [&](std::string const& text) {
        request.converge = io::lower_case(text) == "converge";
        if (request.converge) return;
        if (!io::parse_integer(text)) throw InputError(io::quote(text) + " is neither a whole number nor converge");
        request.iterations = to_integer(text, {.least = 0});
      },
      "On HEALPix: Jacobi steps after the quadrature, or iterate to the least-squares fit", "3");
  options.text("--ring-weights", "FILE", request.ring_weights, "HEALPix ring weights, as in weight_ring_n00512.fits");
  options.text("--mask", "FILE", request.mask, "A map that multiplies the input; its zeros count as UNSEEN");
  options.flag("--remove-monopole", request.remove_monopole, "Subtract the mean of the pixels that have data");
}

class SkyCommand : public Command {
 public:
  enum class Takes { coefficients, map, map_to_analyse, two_maps };

  SkyCommand(CommandHelp help, Takes takes, void (*work)(Job&, Request const&))
      : help_(std::move(help)), takes_(takes), work_(work) {}

  [[nodiscard]] CommandHelp help() const override { return help_; }

  void define(Options& options) override {
    options.required("input", request_.input,
                     takes_ == Takes::coefficients ? "Coefficients in HDF5, or gen:random[:BATCH]"
                                                   : "Maps in HDF5 or HEALPix FITS, or gen:random[:BATCH]");
    if (takes_ == Takes::two_maps) options.optional("map2", request_.second_input, "A second map, to cross with");
    define_transform(options, request_);
    if (takes_ == Takes::map_to_analyse || takes_ == Takes::two_maps) define_analysis(options, request_);
  }

  [[nodiscard]] std::vector<std::string> inputs() const override {
    std::vector<std::string> names{request_.input, request_.second_input, request_.mask, request_.ring_weights};
    std::erase(names, "");
    return names;
  }

  void run(Job& job) override {
    std::string const& output = job.options().output;
    if (takes_ != Takes::coefficients && !output.empty() && io::names_fits(io::Location::parse(output))) {
      throw InputError(output + ": only maps are written as FITS, and " + help_.name + " writes HDF5; name a .h5 file");
    }
    work_(job, request_);
  }

 private:
  CommandHelp help_;
  Takes takes_;
  void (*work_)(Job&, Request const&);
  Request request_;
};

Program program() {
  using Takes = SkyCommand::Takes;
  Program made{"quadriga-sht", "Spherical harmonic transforms on HEALPix and Gauss grids", {}};
  auto const add = [&](CommandHelp help, Takes takes, void (*work)(Job&, Request const&)) {
    made.commands.push_back(std::make_unique<SkyCommand>(std::move(help), takes, work));
  };
  add({"synthesis", "Coefficients to a map", "synthesis alm.h5 --grid healpix:512 -o map.fits"}, Takes::coefficients,
      run_synthesis);
  add({"analysis", "A map to coefficients", "analysis map.fits --lmax 1024 -o alm.h5"}, Takes::map_to_analyse,
      run_analysis);
  add({"adjoint", "The adjoint of synthesis: a sum over pixels with no weights", "adjoint map.h5 -o alm.h5"},
      Takes::map, run_adjoint);
  add({"spectrum", "The power spectrum of a map, or the cross spectrum of two",
       "spectrum map.fits --mask mask.fits --remove-monopole -o cl.h5"},
      Takes::two_maps, run_spectrum);
  return made;
}

}  // namespace
}  // namespace quadriga::app::sht

int main(int argc, char** argv) { return quadriga::app::run(quadriga::app::sht::program(), argc, argv); }
