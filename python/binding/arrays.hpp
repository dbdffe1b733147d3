// Between the caller's arrays and vectors on the device.
#pragma once

#include "python/binding/call.hpp"
#include "quadriga/core/runtime/scalar.hpp"

namespace quadriga::python {

template <class T>
constexpr Element element_for() {
  if constexpr (std::is_integral_v<T>) return sizeof(T) == 4 ? Element::int32 : Element::int64;
  return sizeof(T) == sizeof(double) ? Element::float64 : Element::complex128;
}

[[nodiscard]] inline void* item_at(Array const& array, Index item) {
  return static_cast<char*>(array.data) + item * bytes_of(array.element);
}

/// Whether kernels can use the array from that item on where it is. Some load 16 bytes at a time.
[[nodiscard]] inline bool is_usable(Array const& array, Index item = 0) {
  return array.on_gpu != runs_on_host && reinterpret_cast<std::uintptr_t>(item_at(array, item)) % 16 == 0;
}

enum class Use {
  lent,  ///< The vector is only read, and only during the call, so it may be the caller's memory.
  kept,
};

/// Some of the items of an array. Integers are widened, and real numbers made complex, if T asks for that.
template <class T>
[[nodiscard]] Vector<T> to_vector(Exec const& exec, Array const& array, IndexRange items, Use use = Use::lent) {
  Index const count = items.end - items.first;
  if (array.element != element_for<T>()) {
    if constexpr (std::is_same_v<T, Index>) return converted<T>(exec, to_vector<std::int32_t>(exec, array, items));
    if constexpr (std::is_same_v<T, ComplexDouble>) return converted<T>(exec, to_vector<double>(exec, array, items));
    throw InputError("an array holds another kind of number than is needed");
  }
  T* const first = static_cast<T*>(item_at(array, items.first));
  if (use == Use::lent && is_usable(array, items.first)) return Vector<T>(first, count);
  auto vector = allocate<T>("quadriga::python::argument"_label, count);
  copy_bytes(exec, vector.data(), first, count * Index{sizeof(T)});
  return vector;
}

/// The same on the host, with no conversion.
template <class T>
[[nodiscard]] std::vector<T> to_list(Exec const& exec, Array const& array, IndexRange items) {
  if (array.element != element_for<T>()) throw InputError("an array holds another kind of number than is needed");
  std::vector<T> list(items.end - items.first);
  copy_bytes(exec, list.data(), item_at(array, items.first), std::ssize(list) * Index{sizeof(T)});
  exec.fence();
  return list;
}

template <class T>
[[nodiscard]] std::vector<T> to_list(Exec const& exec, Array const& array) {
  return to_list<T>(exec, array, {0, array.size()});
}

/// Their items are not set. The second is where the caller wants results, and is collective.
[[nodiscard]] Array new_host_array(Element element, std::vector<Index> shape);
[[nodiscard]] Array new_result(Call const& call, Element element, std::vector<Index> shape);

/// The same on this rank alone. It is `earlier` itself if that has the shape, and the caller has let go of it.
[[nodiscard]] Array renewed(Call const& call, Array earlier, Element element, std::vector<Index> shape);

void clear(Exec const& exec, Array const& array);

/// Each rank has set some items, and the others are zero. Afterwards all have them all. Collective.
void merge_ranks(Context const& context, Array const& array);

/// Gives a vector away, to where the caller wants results. Nothing else may use it afterwards.
template <class T>
[[nodiscard]] Array to_array(Call const& call, Vector<T> const& vector) {
  if (runs_on_host || call.arguments.on_gpu)
    return {vector.data(),
            element_for<T>(),
            {length(vector)},
            !runs_on_host,
            disposable(std::make_shared<Vector<T>>(vector))};
  Array array = new_host_array(element_for<T>(), {length(vector)});
  copy_bytes(call.exec, array.data, vector.data(), array.bytes());
  call.exec.fence();
  return array;
}

/// Sets the items of an array from `first` on.
template <class View>
void copy_into(Exec const& exec, Array const& array, Index first, View const& vector) {
  copy_bytes(exec, item_at(array, first), vector.data(), length(vector) * bytes_of(array.element));
  exec.fence();
}

/// The ranks' parts one after another, on every rank. Collective.
template <class T>
[[nodiscard]] Array gathered(Call const& call, Vector<T> const& part) {
  if (call.context.ranks() == 1) return to_array(call, part);
  Partition const parts = call.context.comm().partition(length(part));
  Array whole = new_result(call, element_for<T>(), {parts.total()});
  clear(call.exec, whole);
  copy_into(call.exec, whole, parts.first(call.context.rank()), part);
  merge_ranks(call.context, whole);
  return whole;
}

/// A distributed vector, whole or in parts as the caller wants it. Collective.
template <class T>
[[nodiscard]] Array to_result(Call const& call, Vector<T> const& part) {
  return call.splits() ? gathered(call, part) : to_array(call, part);
}

}  // namespace quadriga::python
