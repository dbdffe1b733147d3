// FFTs by hipFFT.
#include <hipfft/hipfft.h>

#define QUADRIGA_FFT(name) hipfft##name
#define QUADRIGA_FFT_CONSTANT(name) HIPFFT_##name
#define QUADRIGA_FFT_STREAM(exec) (exec).hip_stream()
#include "quadriga/core/sphere/fft/vendor_fft.hpp"

namespace quadriga::sphere::detail {

// rocFFT may overwrite the input of any transform.
FftLibrary native_fft() { return library_of<vendor::ComplexPlan, vendor::RealPlan<false>>(); }

}  // namespace quadriga::sphere::detail
