#include "quadriga/core/optimize/portfolio/surrogate.hpp"

#include <algorithm>
#include <cmath>

#include "quadriga/core/dense/factorizations.hpp"
#include "quadriga/core/optimize/local/triangle.hpp"

namespace quadriga::optimize::detail {

/// The cost of a full quadratic grows as the sixth power of the variables, so past 24 of them it has no mixed terms.
Surrogate::Surrogate(Index variables, Index population)
    : n_(variables),
      most_terms_(variables <= 24 ? (variables + 1) * (variables + 2) / 2 : 2 * variables + 1),
      capacity_(std::max(population, 2 * most_terms_)) {}

void Surrogate::add(std::vector<double> place, double value) {
  entries_.push_front({std::move(place), value});
  if (std::ssize(entries_) > capacity_) entries_.pop_back();
}

void Surrogate::set_frame(std::vector<double> centre, std::vector<double> whitening) {
  centre_ = std::move(centre);
  whitening_ = std::move(whitening);
  for (Entry& entry : entries_) entry.terms.clear();
  coefficients_.clear();
}

/// 1, the coordinates, their squares, and their products.
std::vector<double> Surrogate::terms_at(std::span<double const> place) const {
  std::vector<double> terms(most_terms_);
  double* const z = &terms[1];
  terms[0] = 1;
  for (Index j = 0; j < n_; ++j) {
    for (Index i = 0; i < n_; ++i) z[i] += whitening_[j * n_ + i] * (place[j] - centre_[j]);
  }
  Index next = 1 + n_;
  for (Index i = 0; i < n_; ++i) terms[next++] = z[i] * z[i];
  for (Index i = 1; i < n_ && next < most_terms_; ++i) {
    for (Index j = 0; j < i; ++j) terms[next++] = z[i] * z[j];
  }
  return terms;
}

double Surrogate::fit() {
  Index const known = std::ssize(entries_);
  Index terms = 0;
  for (Index const choice : {n_ + 1, 2 * n_ + 1, most_terms_}) {
    if (double(known) >= 1.1 * double(choice)) terms = choice;
  }
  coefficients_.clear();
  if (terms == 0) return 0;
  std::vector<Entry*> order;
  for (Entry& entry : entries_) order.push_back(&entry);
  std::ranges::stable_sort(order, {}, &Entry::value);
  Index const used = std::min(known, std::max(known * 3 / 4, terms + terms / 10 + 1));
  std::vector<double> rows(used * terms), values(used);
  for (Index k = 0; k < used; ++k) {
    Entry& entry = *order[k];
    if (entry.terms.empty()) entry.terms = terms_at(entry.place);
    double const weight = 20 - 19 * double(k) / double(used - 1);
    for (Index t = 0; t < terms; ++t) rows[k * terms + t] = weight * entry.terms[t];
    values[k] = weight * (entry.value - order[0]->value);
  }
  coefficients_ = dense::ridge_regression(rows, terms, values, 1e-12);
  if (!std::isfinite(dot_product(coefficients_, coefficients_))) coefficients_.clear();
  return double(used * terms) * double(terms + 40);
}

double Surrogate::predict(std::span<double const> place) const { return dot_product(coefficients_, terms_at(place)); }

double Surrogate::agreement(Index count) const {
  count = std::min(count, std::ssize(entries_));
  std::vector<double> predicted(count);
  double concordant = 0;
  for (Index i = 0; i < count; ++i) {
    predicted[i] = predict(entries_[i].place);
    for (Index j = 0; j < i; ++j) {
      double const foreseen = predicted[i] - predicted[j], found = entries_[i].value - entries_[j].value;
      if (foreseen != 0 && found != 0) concordant += (foreseen > 0) == (found > 0) ? 1 : -1;
    }
  }
  return count < 3 ? 0 : 2 * concordant / double(count * (count - 1));
}

std::optional<std::vector<double>> Surrogate::optimum() const {
  if (std::ssize(coefficients_) <= n_ + 1) return std::nullopt;
  std::vector<double> hessian(n_ * n_), z(n_);
  Index next = 1 + n_;
  for (Index i = 0; i < n_; ++i) hessian[i * n_ + i] = 2 * coefficients_[next++];
  for (Index i = 1; i < n_ && next < std::ssize(coefficients_); ++i) {
    for (Index j = 0; j < i; ++j) hessian[i * n_ + j] = hessian[j * n_ + i] = coefficients_[next++];
  }
  dense::invert(hessian, n_, 0);
  for (Index i = 0; i < n_; ++i) {
    for (Index j = 0; j < n_; ++j) z[i] -= hessian[i * n_ + j] * coefficients_[1 + j];
  }
  return std::isfinite(dot_product(z, z)) ? std::optional(z) : std::nullopt;
}

}  // namespace quadriga::optimize::detail
