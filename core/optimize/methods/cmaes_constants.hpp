// The learning rates and weights of CMA-ES, from Hansen's tutorial (arXiv:1604.00772).
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::optimize::detail {

struct CmaesConstants {
  double mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu, weight_sum, expected_norm;
  double sigma_gain, path_gain;  ///< What the two paths take of a step.
  Index patience;                ///< Iterations without a better median.
};

/// Also sets the weight of each place.
inline CmaesConstants make_cmaes_constants(double n, int lambda, bool full, std::vector<double>& weights) {
  double sums[2] = {}, squares[2] = {};  // Of the positive weights, and of the negative ones.
  for (int place = 0; place < lambda; ++place) {
    double const weight = weights.emplace_back(std::log((lambda + 1) / 2.0) - std::log(place + 1.0));
    sums[weight < 0] += std::abs(weight);
    squares[weight < 0] += weight * weight;
  }
  double const mu_eff = sums[0] * sums[0] / squares[0], haste = full ? 1 : (n + 2) / 3;
  double const c_sigma = (mu_eff + 2) / (n + mu_eff + 5), c_1 = haste * 2 / ((n + 1.3) * (n + 1.3) + mu_eff);
  double const c_mu = std::min(1 - c_1, haste * 2 * (0.25 + mu_eff - 2 + 1 / mu_eff) / ((n + 2) * (n + 2) + mu_eff));
  double const negative = std::min({1 + c_1 / c_mu, 1 + 2 * sums[1] * sums[1] / squares[1] / (mu_eff + 2),
                                    (1 - c_1 - c_mu) / (c_mu * (full ? n : 30))});
  for (double& weight : weights) weight *= weight < 0 ? negative / sums[1] : 1 / sums[0];
  weights.push_back(0);  // For an island that has one member more.
  double const c_c =
      full ? (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n) : (1 + mu_eff / n) / (std::sqrt(n) + 2 * mu_eff / n);
  return {.mu_eff = mu_eff,
          .c_sigma = c_sigma,
          .d_sigma = 1 + 2 * std::max(0.0, std::sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma,
          .c_c = c_c,
          .c_1 = c_1,
          .c_mu = c_mu,
          .weight_sum = 1 - negative,
          .expected_norm = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n)),
          .sigma_gain = std::sqrt(c_sigma * (2 - c_sigma) * mu_eff),
          .path_gain = std::sqrt(c_c * (2 - c_c) * mu_eff),
          .patience = static_cast<Index>(120 + 100 * std::min(n * std::sqrt(n), 30 * n) / lambda)};
}

}  // namespace quadriga::optimize::detail
