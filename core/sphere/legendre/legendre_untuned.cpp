// For a device with no form of the sums of its own.
#include "quadriga/core/sphere/legendre/legendre.hpp"

namespace quadriga::sphere::detail {

LegendreKernels native_legendre() { return portable_legendre(); }

}  // namespace quadriga::sphere::detail
