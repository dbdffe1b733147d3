// Small matrices that every rank holds whole, and plain serial arithmetic on them.
#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "quadriga/core/sparse/rows.hpp"
#include "tests/support/harness.hpp"

namespace quadriga::test {

using Values = std::vector<double>;

struct WholeMatrix {
  Index rows, columns;
  std::vector<sparse::Entry> entries;

  [[nodiscard]] Values times(Values const& x) const {
    Values y(rows);
    for (auto const& entry : entries) y[entry.row] += entry.value * x[entry.column];
    return y;
  }

  [[nodiscard]] sparse::Rows<double> distribute() const {
    return sparse::assemble(context(), rows, columns, to_device(context().exec(), "entries", share_of(entries)));
  }
};

inline Vector<double> distribute(Values const& whole) { return to_device(context().exec(), "share", share_of(whole)); }

inline Values collect(ConstVector<double> const& share) { return gather(to_host(context().exec(), share)); }

inline Values random_values(Index count, std::mt19937& random) {
  Values values(count);
  for (double& value : values) value = std::uniform_real_distribution<>(-1, 1)(random);
  return values;
}

inline double norm(Values const& x) {
  double result = 0;
  for (double const item : x) result = std::hypot(result, item);
  return result;
}

inline double distance(Values x, Values const& y) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] -= y[i];
  return norm(x);
}

}  // namespace quadriga::test
