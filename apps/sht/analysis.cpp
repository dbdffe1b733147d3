// The commands that start from maps: adjoint, analysis and spectrum.
#include <algorithm>
#include <cmath>
#include <sstream>

#include "apps/sht/sky.hpp"
#include "quadriga/io/sphere/ring_weights.hpp"

namespace quadriga::app::sht {
namespace {

constexpr Index most_steps_to_converge = 1000;

/// `analysis` is what the analysis takes, if there is one.
void require_room(Job& job, Request const& request, std::vector<Input<io::MapFile>> const& inputs,
                  MemoryNeed analysis = {}) {
  io::SkyLayout const& layout = inputs.front().layout;
  ShareBytes const bytes(job.context(), layout);
  auto const entries = static_cast<double>(layout.entries());
  double const field = bytes.map + bytes.coefficients;
  bool const verifies = job.options().verify, checks_step = verifies && analysis.device > 0 && layout.grid.nside() > 0;
  MemoryNeed need = sphere::Transform::memory_need(job.context(), layout.grid, layout.band);
  need.device += static_cast<double>(inputs.size()) * (entries * field + (Sky::is_altered(request) ? bytes.map : 0)) +
                 (request.mask.empty() ? 0 : bytes.map) + analysis.device + (checks_step ? analysis.device + field : 0);
  need.host += std::max({inputs.front().file ? bytes.map : 0, verifies ? (checks_step ? 2 : 1) * field : 0,
                         job.options().output.empty() ? 0 : entries * bytes.coefficients});
  require_memory(job.context(), need, describe(layout));
}

void report_unseen(Job& job, std::span<Sky const> skies) {
  Index count = 0;
  for (Sky const& sky : skies) {
    for (sphere::CleaningResult const& cleaning : sky.cleanings()) count += cleaning.unseen_pixels;
  }
  job.summary().set("unseen_pixels", count);
  if (count > 0) job.note(std::to_string(count) + " pixels are UNSEEN, NaN or masked, and are taken as zero");
}

sphere::DirectSum direct_sum(Job& job, io::SkyLayout const& layout) {
  return {job.context().comm(), layout.grid, layout.band, job.options().seed};
}

bool accept(Job& job, double error, double tolerance) {
  job.summary().set("verification_error", error);
  return error <= tolerance;
}

void write_coefficients(Job& job, io::SkyLayout const& layout, Sky const& sky) {
  job.write([&](io::ResultFile& file) {
    sky.alm().on_host([&](auto const& entries) { io::write_coefficients(job.context(), file, layout, entries); });
  });
}

/// The analysis of one or two inputs.
class Analyses {
 public:
  Analyses(Job& job, Request const& request) : job_(&job), request_(&request), progress_(job.progress("steps")) {
    Context const& context = job.context();
    job.read([&] {
      inputs_.push_back(open_maps(job, request, request.input));
      if (!request.second_input.empty()) {
        inputs_.push_back(open_maps(job, request, request.second_input, inputs_.front().layout));
      }
    });
    sphere::Grid const& grid = layout().grid;
    sphere::Analysis::require_analysable(grid, layout().band);
    options_.converge = request.converge;
    options_.iterations = request.converge ? most_steps_to_converge : request.iterations;
    require_room(job, request, inputs_, sphere::Analysis::memory_need(context, grid, layout().band, options_));
    report_layout(job, layout());

    sphere::CleaningOptions cleaning{.remove_monopole = request.remove_monopole};
    job.read([&] {
      if (!request.ring_weights.empty()) {
        options_.ring_weights = context.comm().agree([&] { return io::read_ring_weights(request.ring_weights, grid); });
      }
      if (!request.mask.empty()) {
        cleaning.mask = to_device(context.exec(), "quadriga::sht::mask", open_mask(job, request, grid).read());
      }
    });
    for (auto const& input : inputs_)
      skies_.emplace_back(job, input, cleaning, std::ssize(skies_) * layout().entries());
    job.setup([&] {
      transform_.emplace(context, grid, layout().band);
      analysis_.emplace(*transform_, options_);
    });
  }

  [[nodiscard]] io::SkyLayout const& layout() const { return inputs_.front().layout; }
  [[nodiscard]] std::vector<Sky> const& skies() const { return skies_; }

  void compute() {
    worst_ = {};
    Index finished = 0;
    Index const maps = std::ssize(skies_) * layout().entries();
    Progress const steps = [&](Index done, Index total) { progress_(finished * total + done, maps * total); };
    for_each_map([&](Sky& sky, Index entry) {
      auto const result = analysis_->run(sky.clean_map(entry), sky.alm()[entry], progress_ ? steps : Progress());
      worst_ = {std::max(worst_.iterations, result.iterations), worst_.converged && result.converged};
      ++finished;
    });
  }

  void report() {
    double residual = 0;
    for_each_map([&](Sky& sky, Index entry) {
      double const own = analysis_->residual(sky.clean_map(entry), sky.alm()[entry]);
      if (std::isnan(own) || own > residual) residual = own;
    });
    job_->summary().set("iterations", worst_.iterations).set("residual", residual);
    report_unseen(*job_, skies_);
    if (request_->remove_monopole) job_->summary().set("monopole", skies_.front().cleanings().front().monopole);

    Index const nside = layout().grid.nside(), lmax = layout().band.lmax();
    if (nside > 0 && 10 * lmax > 26 * nside) {
      std::ostringstream warning;
      warning << "warning: lmax " << lmax << " is above 2.6 nside, where nside " << nside
              << " no longer determines the coefficients well; the residual is " << residual;
      job_->note(warning.str());
    }
    if (!std::isfinite(residual)) {
      job_->miss("diverged", "the analysis overflowed; lower --lmax or --iterations, or scale the map down");
    } else if (!worst_.converged) {
      job_->miss("iteration_limit", "no convergence in " + std::to_string(worst_.iterations) + " steps; lower --lmax");
    }
  }

  /// What direct sums make of the last step of each analysis.
  [[nodiscard]] double error(sphere::DirectSum const& direct) {
    std::optional<sphere::Analysis> before;
    if (worst_.iterations > 0) {
      sphere::AnalysisOptions earlier = options_;
      if (!earlier.converge) --earlier.iterations;
      before.emplace(*transform_, earlier);
    }
    double error = 0;
    for_each_map([&](Sky& sky, Index entry) {
      error = std::max(
          error, sky.analysis_error(direct, entry, *transform_, analysis_->weights(), before ? &*before : nullptr));
    });
    return error;
  }

  /// A converged analysis is checked as a fixed point, which it is only to its own tolerance.
  [[nodiscard]] double tolerance(sphere::DirectSum const& direct) const {
    return direct.tolerance() + (options_.converge ? 10 * options_.tolerance : 0);
  }

 private:
  template <class Visit>
  void for_each_map(Visit const& visit) {
    for (Sky& sky : skies_) {
      for (Index entry = 0; entry < layout().entries(); ++entry) visit(sky, entry);
    }
  }

  Job* job_;
  Request const* request_;
  Progress progress_;
  std::vector<Input<io::MapFile>> inputs_;
  sphere::AnalysisOptions options_;
  std::vector<Sky> skies_;
  std::optional<sphere::Transform> transform_;
  std::optional<sphere::Analysis> analysis_;
  sphere::AnalysisResult worst_;
};

}  // namespace

void run_adjoint(Job& job, Request const& request) {
  auto const input = job.read([&] { return open_maps(job, request, request.input); });
  io::SkyLayout const& layout = input.layout;
  require_room(job, request, {input});
  report_layout(job, layout);
  Sky sky(job, input, {});
  auto transform = job.setup([&] { return sphere::Transform(job.context(), layout.grid, layout.band); });
  Progress const progress = job.progress("maps");
  job.compute([&] {
    for (Index entry = 0; entry < layout.entries(); ++entry) {
      if (progress && entry > 0) progress(entry, layout.entries());
      transform.adjoint(sky.clean_map(entry), sky.alm()[entry]);
    }
  });
  report_unseen(job, {&sky, 1});
  job.verify([&] {
    sphere::DirectSum const direct = direct_sum(job, layout);
    double error = 0;
    for (Index entry = 0; entry < layout.entries(); ++entry) error = std::max(error, sky.adjoint_error(direct, entry));
    return accept(job, error, direct.tolerance());
  });
  write_coefficients(job, layout, sky);
}

void run_analysis(Job& job, Request const& request) {
  Analyses analyses(job, request);
  job.compute([&] { analyses.compute(); });
  analyses.report();
  job.verify([&] {
    sphere::DirectSum const direct = direct_sum(job, analyses.layout());
    return accept(job, analyses.error(direct), analyses.tolerance(direct));
  });
  write_coefficients(job, analyses.layout(), analyses.skies().front());
}

void run_spectrum(Job& job, Request const& request) {
  Context const& context = job.context();
  Analyses analyses(job, request);
  io::SkyLayout const& layout = analyses.layout();
  auto const &a = analyses.skies().front().alm(), &b = analyses.skies().back().alm();
  auto const spectra = job.setup(
      [&] { return Batch<double>(context, "quadriga::sht::spectra", layout.entries(), layout.band.lmax() + 1); });
  Exchange exchange(context);
  job.compute([&] {
    analyses.compute();
    for (Index entry = 0; entry < layout.entries(); ++entry) {
      sphere::cross_spectrum(context, exchange, layout.band, a[entry], b[entry], spectra[entry]);
    }
  });
  analyses.report();
  job.verify([&] {
    sphere::DirectSum const direct = direct_sum(job, layout);
    double error = analyses.error(direct);
    for (Index entry = 0; entry < layout.entries(); ++entry) {
      auto const of_a = fetch(context, a[entry]), of_b = fetch(context, b[entry]);
      error = std::max(error, direct.spectrum_error(of_a, of_b, fetch(context, spectra[entry])));
    }
    return accept(job, error, analyses.tolerance(direct));
  });
  job.write([&](io::ResultFile& file) {
    spectra.on_host([&](auto const& entries) { io::write_spectra(context, file, layout, entries); });
  });
}

}  // namespace quadriga::app::sht
