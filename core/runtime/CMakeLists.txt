quadriga_library(runtime
  SOURCES context.cpp exchange.cpp host_threads.cpp memory.cpp replay.cpp session.cpp stopwatch.cpp
  HOST communicator.cpp error.cpp traffic.cpp world.cpp detail/host.cpp
  LINK Kokkos::kokkos MPI::MPI_CXX Random123::Random123)
target_link_libraries(quadriga_runtime PRIVATE fmt::fmt)

if(Kokkos_ENABLE_CUDA)
  target_sources(quadriga_runtime PRIVATE detail/device_cuda.cpp)
else()
  target_sources(quadriga_runtime PRIVATE detail/device_portable.cpp)
endif()
