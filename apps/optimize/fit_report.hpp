// What a fit adds to the summary, the result and the plot.
#pragma once

#include "apps/optimize/problem.hpp"

namespace quadriga::app {

void summarise_fit(Job& job, OptimizeRequest const& request, optimize::Problem const& problem,
                   std::span<double const> point, optimize::Uncertainty const& uncertainty);

void write_fit(CheckpointWriter& writer, optimize::Model const& model, std::span<double const> point,
               optimize::Uncertainty const& uncertainty);

/// A row for each of the data's: what was observed, the fitted value, the residual, and the model's columns.
[[nodiscard]] optimize::Table fit_table(optimize::Model const& model, std::span<double const> point);

/// With one predictor, the data and the curve. With more, the data against the fitted values. Residuals are below.
[[nodiscard]] io::Chart fit_chart(OptimizeRequest const& request, optimize::Model const& model,
                                  std::span<double const> point);

}  // namespace quadriga::app
