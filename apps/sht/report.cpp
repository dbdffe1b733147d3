#include "apps/sht/report.hpp"

#include <sstream>

namespace quadriga::app::sht {
namespace {

using sphere::Operation;

void report_cleaning_and_analysis(Job& job, Request const& request, io::SkyLayout const& layout,
                                  sphere::PipelineResult const& result) {
  bool const analysed = request.operation != Operation::adjoint;
  if (analysed) job.summary().set("iterations", result.iterations).set("residual", result.residual);
  job.summary().set("unseen_pixels", result.unseen_pixels);
  if (result.unseen_pixels > 0) {
    job.note(std::to_string(result.unseen_pixels) + " pixels are UNSEEN, NaN or masked, and are taken as " +
             (request.fill ? "the value of --fill" : "zero") +
             (request.operation == Operation::smooth ? "; they stay holes in the result" : ""));
  }
  if (request.remove_monopole) job.summary().set("monopole", result.monopole);

  Index const nside = layout.grid.nside(), lmax = layout.band.lmax();
  if (analysed && nside > 0 && 10 * lmax > 26 * nside) {
    std::ostringstream warning;
    warning << "warning: lmax " << lmax << " is above 2.6 nside, where nside " << nside
            << " no longer determines the coefficients well; the residual is " << result.residual;
    job.note(warning.str());
  }
  if (!std::isfinite(result.residual)) {
    job.miss("diverged", "the analysis overflowed; lower --lmax or --iterations, or scale the map down");
  } else if (!result.converged) {
    job.miss("iteration_limit", "no convergence in " + std::to_string(result.iterations) + " steps; lower --lmax");
  }
}

void report_costs(Job& job, sphere::PipelineResult const& result) {
  auto const slowest = [&](double seconds) { return comm_of(job.context()).all_reduce(seconds, Reduce::max); };
  double const compute = job.seconds().compute, transfers = slowest(result.transfer_seconds);
  sphere::TransformCosts const& costs = result.costs;
  Summary stages;
  stages.set("legendre", slowest(costs.legendre_seconds)).set("fft", slowest(costs.fft_seconds));
  stages.set("exchange", slowest(costs.exchange_seconds)).set("transfer", transfers);
  job.summary().set("stage_seconds", stages);
  job.summary().set("seconds_with_transfers", compute + transfers).set("gflops", 1e-9 * costs.flops / compute);
}

void report_verification(Job& job, sphere::PipelineResult const& result) {
  if (job.options().verify && result.verified < result.done) {
    job.summary().set("verified_entries", result.verified);
    job.note(std::to_string(result.done - result.verified) +
             " entries were computed without --verify, and are not checked");
  }
  if (result.verified == 0) return;
  job.verify([&] {
    job.summary().set("verification_error", result.error);
    return result.error <= result.tolerance;
  });
}

}  // namespace

void report_layout(Job& job, io::SkyLayout const& layout) {
  Summary& summary = job.summary();
  summary.set("grid", layout.grid.name()).set("lmax", layout.band.lmax()).set("mmax", layout.band.mmax());
  summary.set("spin", layout.components.spin()).set("components", layout.components.count());
  if (!layout.labels.frame.empty()) summary.set("coordsys", layout.labels.frame);
  summary.set("batch", layout.entries()).set("pixels", layout.grid.pixels()).set("coefficients", layout.band.size());
}

void report_result(Job& job, Request const& request, io::SkyLayout const& layout, sphere::PipelineResult const& result,
                   Index chunk) {
  if (request.operation == Operation::wind) job.summary().set("radius", request.radius);
  if (request.operation == Operation::simulate) {
    if (job.options().verify) job.summary().set("spectrum_deviation", result.deviation);
  } else if (request.operation != Operation::synthesis) {
    report_cleaning_and_analysis(job, request, layout, result);
  }
  job.summary().set("chunk", chunk);
  report_costs(job, result);
  report_verification(job, result);
}

}  // namespace quadriga::app::sht
