// A global model of the latest evaluations: linear, then with squares, then a full quadratic, as their number allows
// (Hansen, "A global surrogate assisted CMA-ES", GECCO 2019).
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::optimize::detail {

class Surrogate {
 public:
  Surrogate(Index variables, Index population);

  void add(std::vector<double> place, double value);

  /// The model is fitted in the coordinates `whitening` (place - centre), in which its equations are well conditioned.
  void set_frame(std::vector<double> centre, std::vector<double> whitening);

  /// Returns the multiplications that it took. There is no model until there are more values than variables.
  double fit();
  [[nodiscard]] bool has_model() const { return !coefficients_.empty(); }
  [[nodiscard]] double predict(std::span<double const> place) const;

  /// Kendall's rank correlation of the model with the latest `count` values.
  [[nodiscard]] double agreement(Index count) const;

  /// The model's stationary point in the frame's coordinates, if it is quadratic.
  [[nodiscard]] std::optional<std::vector<double>> optimum() const;

 private:
  struct Entry {
    std::vector<double> place;
    double value;
    std::vector<double> terms = {};  ///< In the present frame, once they are needed.
  };

  [[nodiscard]] std::vector<double> terms_at(std::span<double const> place) const;

  Index n_, most_terms_, capacity_;
  std::deque<Entry> entries_;  ///< The latest first.
  std::vector<double> centre_, whitening_, coefficients_;
};

}  // namespace quadriga::optimize::detail
