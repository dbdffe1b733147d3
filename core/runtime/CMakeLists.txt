quadriga_library(runtime
  SOURCES detail/context.cpp ../comm/detail/exchange.cpp detail/host_threads.cpp detail/memory.cpp ../device/detail/replay.cpp detail/session.cpp detail/stopwatch.cpp
  HOST detail/checkpoint.cpp ../comm/detail/communicator.cpp detail/error.cpp ../comm/detail/traffic.cpp ../comm/detail/world.cpp detail/host.cpp
  LINK Kokkos::kokkos MPI::MPI_CXX Random123::Random123)
target_link_libraries(quadriga_runtime PRIVATE fmt::fmt)

if(Kokkos_ENABLE_CUDA)
  target_sources(quadriga_runtime PRIVATE detail/device_cuda.cpp)
else()
  target_sources(quadriga_runtime PRIVATE detail/device_portable.cpp)
endif()
