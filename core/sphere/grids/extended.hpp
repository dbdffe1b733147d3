// Extended precision, for files that only the host's compiler sees.
#pragma once

#include <complex>
#include <numbers>

namespace quadriga::sphere::detail {

using Real = long double;
using Wide = std::complex<Real>;
inline constexpr Real pi = std::numbers::pi_v<Real>;

}  // namespace quadriga::sphere::detail
