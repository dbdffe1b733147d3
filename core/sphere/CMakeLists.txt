quadriga_library(sphere
  SOURCES fft/belt.cpp fft/caps.cpp fft/fft_portable.cpp fft/phases.cpp fft/quartered_caps.cpp
          fft/resampling.cpp legendre/legendre.cpp
          legendre/legendre_stage.cpp legendre/recurrence.cpp legendre/spin_terms.cpp legendre/starts.cpp
          pipelines/analysis.cpp pipelines/batch_stream.cpp pipelines/coefficients.cpp pipelines/fields.cpp
          pipelines/from_coefficients.cpp pipelines/from_maps.cpp pipelines/grouping.cpp pipelines/analysis_tasks.cpp
          pipelines/map_tasks.cpp pipelines/gridless_tasks.cpp pipelines/pipeline.cpp pipelines/transform.cpp
          pipelines/decoupling.cpp pipelines/rotation.cpp points/evaluation.cpp points/fine_map.cpp
          points/interpolation.cpp
  HOST grids/equiangular_nodes.cpp grids/frames.cpp grids/gauss_nodes.cpp grids/grid.cpp grids/meridian.cpp
       grids/mollweide.cpp grids/nested.cpp grids/shares.cpp legendre/series.cpp pipelines/bandpowers.cpp
       pipelines/filters.cpp pipelines/pixel_window.cpp pipelines/spectra.cpp points/kaiser_bessel.cpp
       verify/direct_coupling.cpp verify/direct_points.cpp verify/direct_spectra.cpp verify/direct_sum.cpp
  LINK Quadriga::dense)
target_link_libraries(quadriga_sphere PRIVATE fmt::fmt)
# The tests compile these kernels again at other widths of a warp, and link the rest.
set_source_files_properties(fft/quartered_caps.cpp legendre/legendre.cpp points/interpolation.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(Kokkos_ENABLE_CUDA AND QUADRIGA_NATIVE_KERNELS)
  target_sources(quadriga_sphere PRIVATE
    fft/fft_cuda.cpp legendre/few_fields_cuda.cpp legendre/legendre_tensor_cuda.cpp)
  target_link_libraries(quadriga_sphere PRIVATE CUDA::cufft)
elseif(QUADRIGA_NATIVE_KERNELS AND TARGET hip::hipfft)
  target_sources(quadriga_sphere PRIVATE fft/fft_hip.cpp legendre/legendre_untuned.cpp)
  target_link_libraries(quadriga_sphere PRIVATE hip::hipfft)
elseif(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL|OPENMPTARGET|OPENACC")
  target_sources(quadriga_sphere PRIVATE fft/fft_untuned.cpp legendre/legendre_untuned.cpp)
else()
  target_sources(quadriga_sphere PRIVATE fft/fft_host.cpp legendre/legendre_host.cpp)
  target_link_libraries(quadriga_sphere PRIVATE PkgConfig::FFTW)
endif()
