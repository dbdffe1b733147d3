#pragma once

#include "quadriga/core/runtime/vector.hpp"

namespace quadriga::sparse {

/// Temporary device memory for scans and conversions. It grows and is kept, so that a repeated call allocates nothing.
class Workspace {
 public:
  /// Room for `count` elements, valid until the next call.
  template <class T>
  [[nodiscard]] T* take(Index count) {
    grow(bytes_, "quadriga::sparse::workspace"_label, count * Index{sizeof(T)});
    return reinterpret_cast<T*>(bytes_.data());
  }

 private:
  Vector<char> bytes_;
};

}  // namespace quadriga::sparse
