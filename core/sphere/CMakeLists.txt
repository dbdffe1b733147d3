quadriga_library(sphere
  SOURCES analysis.cpp batch_stream.cpp coefficients.cpp fields.cpp transform.cpp
          detail/belt.cpp detail/caps.cpp detail/fft_portable.cpp detail/legendre_portable.cpp detail/legendre_stage.cpp
          detail/phases.cpp detail/recurrence.cpp detail/resampling.cpp detail/spin_terms.cpp detail/starts.cpp
  HOST direct_spectra.cpp direct_sum.cpp filters.cpp grid.cpp meridian.cpp mollweide.cpp nested.cpp shares.cpp spectra.cpp
       detail/equiangular_nodes.cpp detail/gauss_nodes.cpp detail/series.cpp
  LINK Quadriga::runtime)
target_link_libraries(quadriga_sphere PRIVATE fmt::fmt)

if(Kokkos_ENABLE_CUDA AND QUADRIGA_CUDA_KERNELS)
  target_sources(quadriga_sphere PRIVATE detail/fft_cuda.cpp detail/legendre_cuda.cpp detail/legendre_batch_cuda.cpp)
  target_link_libraries(quadriga_sphere PRIVATE CUDA::cufft)
elseif(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL|OPENMPTARGET|OPENACC")
  target_sources(quadriga_sphere PRIVATE detail/untuned.cpp)
else()
  target_sources(quadriga_sphere PRIVATE detail/fft_host.cpp detail/legendre_host.cpp)
  target_link_libraries(quadriga_sphere PRIVATE PkgConfig::FFTW)
endif()
