#include "quadriga/core/sphere/pipelines/spectra.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "quadriga/core/dense/factorizations.hpp"
#include "quadriga/core/runtime/error.hpp"

namespace quadriga::sphere {

std::vector<Spectrum> spectra_of(Components const& components, bool two_fields) {
  std::vector<Spectrum> spectra;
  auto const add = [&](Index a, Index b) { spectra.push_back({a, b, {components.letter(a), components.letter(b)}}); };
  for (Index a = 0; a < components.count(); ++a) add(a, a);
  for (int turned = 0; turned <= (two_fields ? 1 : 0); ++turned) {
    for (Index a = 0; a < components.count(); ++a) {
      for (Index b = a + 1; b < components.count(); ++b) add(turned == 0 ? a : b, turned == 0 ? b : a);
    }
  }
  return spectra;
}

// Cholesky factors, where a component may have no power of its own.
std::vector<Matrix3> SkyModel::roots(Index lmax) const {
  constexpr double slack = 1e-3;  // Of a squared correlation: tables are rounded to a few digits.
  constexpr double rounding = 1e-14;
  std::vector<Matrix3> all(lmax + 1, Matrix3{});
  for (Index l = 0; l < std::min(lmax + 1, std::ssize(cl)); ++l) {
    Matrix3 const& c = cl[l];
    Matrix3 const root = dense::cholesky(c, rounding);
    for (Index i = 0; i < components.count() && components.spin_of(i) <= l; ++i) {
      char const own = components.letter(i);
      if (!std::isfinite(c[i][i]) || c[i][i] < 0) {
        throw InputError(fmt::format("{0}{0} at l = {1} is {2}, but a power is finite and not negative", own, l,
                                     c[i][i] < 0 ? "negative" : "not finite"));
      }
      double left = c[i][i];
      for (Index j = 0; j < i; ++j) {
        double const shared = c[i][j] - (j == 1 ? root[i][0] * root[1][0] : 0);
        left -= root[i][j] * root[i][j];
        bool const is_explained = root[j][j] > 0 || std::abs(shared) <= std::sqrt(slack * c[i][i]) * std::sqrt(c[j][j]);
        if (is_explained && left >= -slack * c[i][i]) continue;
        throw InputError(
            fmt::format("{0}{1} at l = {2} is more than {0}{0} and {1}{1} allow; are the spectra in the right columns?",
                        components.letter(j), own, l));
      }
      all[l][i] = root[i];
    }
  }
  return all;
}

}  // namespace quadriga::sphere
