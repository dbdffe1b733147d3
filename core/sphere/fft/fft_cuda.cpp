// FFTs by cuFFT.
#include <cufft.h>

#define QUADRIGA_FFT(name) cufft##name
#define QUADRIGA_FFT_CONSTANT(name) CUFFT_##name
#define QUADRIGA_FFT_STREAM(exec) (exec).cuda_stream()
#include "quadriga/core/sphere/fft/vendor_fft.hpp"

namespace quadriga::sphere::detail {

// Out of place, its real forward transform leaves the input alone.
FftLibrary native_fft() { return library_of<vendor::ComplexPlan, vendor::RealPlan<true>>(); }

}  // namespace quadriga::sphere::detail
