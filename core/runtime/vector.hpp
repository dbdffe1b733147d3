// Arrays on the device, and copies to and from them.
#pragma once

#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "quadriga/core/runtime/kernel.hpp"

namespace quadriga {

/// An array on the device. Of a distributed array, it is this rank's part.
template <class T>
using Vector = Kokkos::View<T*, Memory>;
template <class T>
using ConstVector = Vector<T const>;
template <class T>
using PinnedVector = Kokkos::View<T*, PinnedMemory>;

/// Copies in the order of `exec`'s work. Either side may be on the host or the device. Allocates nothing.
void copy_bytes(Exec const& exec, void* to, void const* from, Index bytes);
void zero_bytes(Exec const& exec, void* to, Index bytes);

/// The number of elements in a view, as a signed number.
template <class View>
KOKKOS_INLINE_FUNCTION Index length(View const& view) {
  return static_cast<Index>(view.size());
}

/// Elements [first, first + count) of `vector`, sharing its memory.
template <class View>
View slice(View const& vector, Index first, Index count) {
  return Kokkos::subview(vector, Kokkos::pair<Index, Index>(first, first + count));
}

/// A new array whose elements are not set.
template <class T, class Space = Memory>
Kokkos::View<T*, Space> allocate(std::string const& label, Index count) {
  return Kokkos::View<T*, Space>(Kokkos::view_alloc(label, Kokkos::WithoutInitializing), count);
}

/// Makes a workspace hold at least `count` elements. When it has to grow, its contents are lost.
template <class T, class Space>
void grow(Kokkos::View<T*, Space>& workspace, std::string const& label, Index count) {
  if (length(workspace) >= count) return;
  Index const larger = length(workspace) + length(workspace) / 2;
  workspace = {};
  workspace = allocate<T, Space>(label, count > larger ? count : larger);
}

/// Sets every byte to zero. Asynchronous.
template <class T>
void zero(Exec const& exec, Vector<T> const& vector) {
  zero_bytes(exec, vector.data(), length(vector) * Index{sizeof(T)});
}

/// A new array of zeros.
template <class T>
Vector<T> zeros(Exec const& exec, std::string const& label, Index count) {
  auto vector = allocate<T>(label, count);
  zero(exec, vector);
  return vector;
}

/// Sets every element. Asynchronous.
template <class T>
void fill(Exec const& exec, Vector<T> const& vector, std::type_identity_t<T> value) {
  Kokkos::parallel_for(
      "quadriga::runtime::fill"_label, range(exec, length(vector)), QUADRIGA_LAMBDA(Index i) { vector(i) = value; });
}

/// Copies all of `from` to the start of `to`. Each is a contiguous view, span or std::vector. Asynchronous.
template <class To, class From>
void copy(Exec const& exec, To&& to, From const& from) {
  static_assert(std::is_same_v<std::remove_cvref_t<decltype(*to.data())>, std::remove_cvref_t<decltype(*from.data())>>);
  copy_bytes(exec, to.data(), from.data(), static_cast<Index>(from.size() * sizeof(*from.data())));
}

/// A device copy of a span or std::vector. Waits for the copy.
template <class Host>
auto to_device(Exec const& exec, std::string const& label, Host const& host) {
  auto vector = allocate<std::remove_cv_t<typename Host::value_type>>(label, static_cast<Index>(host.size()));
  copy(exec, vector, host);
  exec.fence();
  return vector;
}

/// A host copy of a contiguous view. Waits for the copy.
template <class View>
auto to_host(Exec const& exec, View const& view) {
  std::vector<typename View::non_const_value_type> host(view.size());
  copy(exec, host, view);
  exec.fence();
  return host;
}

/// One element, such as the total of a scan. Waits for the device, so it is for sizes and never for a walk over data.
template <class View>
auto read_element(Exec const& exec, View const& view, Index index) {
  typename View::non_const_value_type element{};
  copy_bytes(exec, &element, view.data() + index, sizeof(element));
  exec.fence();
  return element;
}

}  // namespace quadriga
