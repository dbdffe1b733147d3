// Copies between a test's host arrays and the device.
#pragma once

#include "data_folder.hpp"
#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/vector.hpp"
#include "quadriga/core/sphere/grids/complex.hpp"
#include "tests/sphere/plain.hpp"

namespace quadriga::sphere {

inline Exec const& exec() { return test::context().exec(); }

inline Vector<double> upload(plain::Map const& values) { return to_device(exec(), "quadriga::test::reals", values); }

inline Vector<Complex> upload(plain::Coefficients const& values) {
  return to_device(exec(), "quadriga::test::complexes", std::vector<Complex>(values.begin(), values.end()));
}

inline plain::Map download(Vector<double> const& values) { return to_host(exec(), values); }

inline plain::Coefficients download(Vector<Complex> const& values) {
  plain::Coefficients host;
  for (Complex const& value : to_host(exec(), values)) host.emplace_back(value.real(), value.imag());
  return host;
}

/// Outputs start as NaN, so that an item which is not written shows.
inline Vector<double> poisoned_reals(Index count) { return upload(plain::Map(count, NAN)); }
inline Vector<Complex> poisoned_complexes(Index count) { return upload(plain::Coefficients(count, {NAN, NAN})); }

inline std::filesystem::path golden_folder() { return test::data_folder() / "sht/golden"; }

/// Runs each test on the back end's own kernels, and on the portable ones.
class BothForms : public testing::TestWithParam<bool> {
 public:
  static std::string name(testing::TestParamInfo<bool> const& info) { return info.param ? "portable" : "native"; }

 protected:
  static bool portable() { return GetParam(); }
};

}  // namespace quadriga::sphere
