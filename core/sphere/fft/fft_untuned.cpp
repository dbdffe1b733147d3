// For a device with no FFT library of its own.
#include "quadriga/core/sphere/fft/fft.hpp"

namespace quadriga::sphere::detail {

FftLibrary native_fft() { return portable_fft(); }

}  // namespace quadriga::sphere::detail
