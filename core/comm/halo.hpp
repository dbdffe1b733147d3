#pragma once

#include <cstdint>

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/device/workspace.hpp"

namespace quadriga {

namespace detail {

template <Reduce How, class T>
struct CombineIntoOwners {
  T* local;
  std::int32_t const* exports;
  T const* arrived;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if constexpr (How == Reduce::sum) device::atomic_add(local + exports[i], arrived[i]);
    if constexpr (How == Reduce::min) device::atomic_min(local + exports[i], arrived[i]);
    if constexpr (How == Reduce::max) device::atomic_max(local + exports[i], arrived[i]);
  }
};

}  // namespace detail

/// A halo exchange: each rank needs, again and again, the same elements of a distributed array that others own. Those
/// are its ghosts. One halo serves arrays of any plain type. All that moves values is collective.
class Halo {
 public:
  /// `ghosts` holds ascending global indices into arrays that are split by `partition`. The buffers have room for
  /// elements of `element_bytes` from the start, and grow for larger ones.
  Halo(Context const& context, Partition const& partition, Vector<Index> const& ghosts, Index element_bytes = 0);

  [[nodiscard]] Index ghost_count() const { return incoming_.total(); }

  /// The local indices of the elements that other ranks need, and which rank needs which.
  [[nodiscard]] Vector<std::int32_t> const& exports() const { return exports_; }
  [[nodiscard]] Partition const& readers() const { return outgoing_; }

  /// The buffer that holds a value for each ghost, in order.
  template <class T>
  [[nodiscard]] Vector<T> ghosts() {
    return Vector<T>(received_.take<T>(ghost_count()), ghost_count());
  }

  /// Begins to fill ghosts() from the owners' `local` parts. Kernels launched before finish() overlap the messages.
  template <class T>
  void start(ConstVector<T> const& local) {
    Vector<T> const sent = exported<T>();
    auto const exports = exports_;
    device::for_each(
        context_->exec(), "quadriga::comm::pack_halo"_label, length(sent),
        QUADRIGA_LAMBDA(Index i) { sent(i) = local(exports(i)); });
    exchange_.start(sent, ghosts<T>(), to_readers_);
  }

  void finish() { exchange_.finish(); }

  /// The other direction: combines each value of ghosts() into its owner's `local` part. T is a type of atomic.hpp.
  template <Reduce How, class T>
  void reduce_to_owners(Vector<T> const& local) {
    Vector<T> const arrived = exported<T>();
    exchange_.start(ghosts<T>(), arrived, to_owners_);
    exchange_.finish();
    device::for_each(context_->exec(), "quadriga::comm::reduce_halo"_label, length(arrived),
                     detail::CombineIntoOwners<How, T>{local.data(), exports_.data(), arrived.data()});
  }

 private:
  template <class T>
  [[nodiscard]] Vector<T> exported() {
    return Vector<T>(sent_.take<T>(outgoing_.total()), outgoing_.total());
  }

  Context const* context_;
  Exchange exchange_;
  Partition incoming_, outgoing_;
  Schedule to_readers_, to_owners_;
  Vector<std::int32_t> exports_;
  device::Workspace sent_, received_;
};

/// Splits ascending global indices by the rank that owns each under `partition`. Waits for the device.
[[nodiscard]] Partition split_sorted(Exec const& exec, ConstVector<Index> const& sorted, Partition const& partition);

}  // namespace quadriga
