// For a device with no tuned forms of its own.
#include "quadriga/core/sphere/fft/fft.hpp"
#include "quadriga/core/sphere/legendre/legendre.hpp"

namespace quadriga::sphere::detail {

FftLibrary native_fft() { return portable_fft(); }

LegendreKernels native_legendre() { return portable_legendre(); }

}  // namespace quadriga::sphere::detail
