#include <gmock/gmock.h>

#include "quadriga/core/krylov/matrices.hpp"
#include "quadriga/core/krylov/reflection.hpp"
#include "tests/krylov/systems.hpp"

namespace quadriga::krylov {
namespace {

using namespace test;

Values product(Operator<double> const& a, Values const& x) {
  Vector<double> const y = constant(context(), a.shares(), NAN);
  a.apply(distribute(x), y);
  return collect(y);
}

TEST(SparseMatrix, MultipliesAsItsEntriesSay) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 24; ++trial) {
    // From more ranks than rows and no entries, to long rows with many duplicates.
    Index const rows = 1 + Index(random() % (trial < 6 ? 3 : 300));
    WholeMatrix whole{rows, trial % 2 == 0 ? rows : 1 + Index(random() % 700), {}};
    for (double const value : random_values(trial * trial * rows / 3, random)) {
      whole.entries.push_back(
          {Index(random() % (random() % 4 == 0 ? 1 : rows)), Index(random() % whole.columns), value});
    }
    sparse::Matrix<double> const matrix(context(), whole.distribute());
    Values const x = random_values(whole.columns, random), expected = whole.times(x);
    Vector<double> const y = constant(context(), matrix.row_shares(), NAN);
    matrix.multiply(distribute(x), y);
    EXPECT_LE(distance(collect(y), expected), 1e-13 * norm(expected)) << trial;  // The sums' order differs.
  }
}

TEST(DenseOperator, MultipliesAsItsEntriesSayWithAShift) {
  std::mt19937 random(4);
  for (Index const size : {1, 2, 33, 515}) {
    WholeMatrix whole{size, size, {}};
    Values const values = random_values(size * size, random), x = random_values(size, random);
    for (Index k = 0; k < size * size; ++k) whole.entries.push_back({k / size, k % size, values[k]});
    DenseOperator<double> const dense(context(), to_dense(context(), whole.distribute()));
    for (Index i = 0; i < size; ++i) whole.entries.push_back({i, i, -2.5});
    EXPECT_LE(distance(product(ShiftedOperator<double>(context(), dense, 2.5), x), whole.times(x)),
              1e-13 * double(size));
  }
}

TEST(Generators, PoissonHasTheKnownEigenvector) {
  constexpr Index side = 5;
  auto const wave = [](Index position, int mode) {
    return std::sin(M_PI * mode * double(position % side + 1) / (side + 1));
  };
  Values x, expected;
  double const eigenvalue = 6 - 2 * (std::cos(M_PI / 6) + std::cos(2 * M_PI / 6) + std::cos(4 * M_PI / 6));
  for (Index i = 0; i < side * side * side; ++i) {
    x.push_back(wave(i, 1) * wave(i / side, 2) * wave(i / (side * side), 4));
    expected.push_back(eigenvalue * x.back());
  }
  EXPECT_LE(distance(product(SparseOperator<double>(context(), poisson3d(context(), side)), x), expected), 1e-13);
}

TEST(Generators, DenseSymmetricIsSymmetricWithMeanOne) {
  constexpr Index size = 100;
  Values const whole = collect(dense_symmetric(context(), size, 0).values);
  double sum = 0;
  for (Index k = 0; k < size * size; ++k) {
    EXPECT_EQ(whole[k], whole[k % size * size + k / size]);
    sum += whole[k];
  }
  EXPECT_NEAR(sum / (size * size), 1, 0.025);  // Four standard deviations.
}

TEST(Reflection, GivesThePublishedValuesWithoutOverflow) {
  struct Case {
    double a, b, c, s, r;
  };
  for (auto const [a, b, c, s, r] : {Case{0, 0, 1, 0, 0}, Case{0, 2, 0, 1, 2}, Case{6, -8, 0.6, -0.8, 10},
                                     Case{-5.393e307, -7.191e307, -0.6, -0.8, 8.988e307}, Case{-3, 0, -1, 0, 3}}) {
    Reflection const reflection = Reflection::zeroing(a, b);
    double const digits = r > 1e300 ? 1e-4 : 1e-15;  // The large case is given to four digits.
    EXPECT_NEAR(reflection.c, c, digits);
    EXPECT_NEAR(reflection.s, s, digits);
    EXPECT_NEAR(reflection.r, r, digits * r);
  }
}

TEST(Reflection, AppliesToTwoVectorsOnTheDevice) {
  Vector<double> const x = distribute({6, 1, 0}), y = distribute({-8, 0, 1});
  reflect(context().exec(), Reflection::zeroing(6, -8), x, y);
  EXPECT_LE(distance(collect(x), {10, 0.6, -0.8}), 1e-14);
  EXPECT_LE(distance(collect(y), {0, -0.8, -0.6}), 1e-14);
}

}  // namespace
}  // namespace quadriga::krylov
