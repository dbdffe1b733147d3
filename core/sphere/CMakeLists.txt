quadriga_library(sphere
  SOURCES pipelines/analysis.cpp pipelines/batch_stream.cpp pipelines/coefficients.cpp pipelines/fields.cpp pipelines/transform.cpp
          pipelines/from_coefficients.cpp pipelines/from_maps.cpp pipelines/grouping.cpp pipelines/map_tasks.cpp pipelines/pipeline.cpp
          fft/belt.cpp fft/caps.cpp fft/fft_portable.cpp legendre/legendre_portable.cpp legendre/legendre_stage.cpp
          fft/phases.cpp legendre/recurrence.cpp fft/resampling.cpp legendre/spin_terms.cpp legendre/starts.cpp
  HOST verify/direct_spectra.cpp verify/direct_sum.cpp pipelines/filters.cpp grids/grid.cpp grids/meridian.cpp grids/mollweide.cpp grids/nested.cpp grids/shares.cpp pipelines/spectra.cpp
       grids/equiangular_nodes.cpp grids/gauss_nodes.cpp legendre/series.cpp
  LINK Quadriga::runtime)
target_link_libraries(quadriga_sphere PRIVATE fmt::fmt)

if(Kokkos_ENABLE_CUDA AND QUADRIGA_CUDA_KERNELS)
  target_sources(quadriga_sphere PRIVATE fft/fft_cuda.cpp legendre/legendre_cuda.cpp legendre/legendre_batch_cuda.cpp)
  target_link_libraries(quadriga_sphere PRIVATE CUDA::cufft)
elseif(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL|OPENMPTARGET|OPENACC")
  target_sources(quadriga_sphere PRIVATE legendre/untuned.cpp)
else()
  target_sources(quadriga_sphere PRIVATE fft/fft_host.cpp legendre/legendre_host.cpp)
  target_link_libraries(quadriga_sphere PRIVATE PkgConfig::FFTW)
endif()
