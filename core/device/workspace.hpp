#pragma once

#include "quadriga/core/runtime/vector.hpp"

namespace quadriga::device {

/// Temporary device memory for scans and conversions. It grows and is kept, so that a repeated call allocates nothing.
class Workspace {
 public:
  /// Room for `count` elements, valid until the next call.
  template <class T>
  [[nodiscard]] T* take(Index count) {
    grow(bytes_, "quadriga::device::workspace"_label, count * Index{sizeof(T)});
    return reinterpret_cast<T*>(bytes_.data());
  }

 private:
  Vector<char> bytes_;
};

/// The first `count` elements of a buffer, which grows if it has to.
template <class T>
Vector<T> ensure(Vector<T>& buffer, std::string const& label, Index count) {
  grow(buffer, label, count);
  return slice(buffer, 0, count);
}

}  // namespace quadriga::device
