#include "quadriga/core/optimize/methods/cholesky.hpp"

#include <random>

#include "tests/optimize/support.hpp"

namespace quadriga::optimize {
namespace {

/// Empty if the matrix is refused.
Point cholesky_of(Point const& matrix, int n, int rows) {
  Exec const& exec = context().exec();
  Vector<double> const given = to_device(exec, "quadriga::test::matrix"_label, matrix);
  Vector<double> const factor = zeros<double>(exec, "quadriga::test::factor"_label, rows * n + 1);
  device::launch_blocks<detail::CholeskyTiles>(
      exec, "quadriga::test::cholesky"_label, {1, detail::MatrixTile::threads},
      QUADRIGA_LAMBDA(device::Block const& block, detail::CholeskyTiles& shared) {
        bool const succeeded = detail::block_cholesky(block, n, rows, given.data(), factor.data(), shared);
        if (block.thread == 0) factor(rows * n) = succeeded ? 1 : 0;
      });
  Point found = to_host(exec, factor);
  found.resize(found.back() == 1 ? rows * n : 0);
  return found;
}

TEST(Cholesky, RecoversTheFactorWithinAndAcrossTilesAndRefusesASingularMatrix) {
  std::mt19937 random(7);
  for (int const n : {1, 2, 31, 32, 33, 100}) {
    int const rows = n + n % 3;
    Point factor(rows * n), matrix(rows * n);
    for (int j = 0; j < n; ++j) {
      for (int i = j; i < n; ++i) factor[j * rows + i] = i == j ? 20 + j : double(random() % 5) - 2;
      for (int k = 0; k <= j; ++k) {
        for (int i = j; i < n; ++i) matrix[j * rows + i] += factor[k * rows + i] * factor[k * rows + j];
      }
    }
    EXPECT_THAT(cholesky_of(matrix, n, rows), testing::Pointwise(testing::DoubleNear(1e-12), factor)) << n;
    int const last = (n - 1) * (rows + 1);
    matrix[last] -= 1.0001 * factor[last] * factor[last];
    EXPECT_THAT(cholesky_of(matrix, n, rows), testing::IsEmpty()) << n;
  }
}

}  // namespace
}  // namespace quadriga::optimize
