// Arrays for the tests of one rank's kernels.
#pragma once

#include <random>

#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/vector.hpp"
#include "tests/support/harness.hpp"

namespace quadriga::test {

inline Exec const& exec() { return context().exec(); }

template <class T>
Vector<T> upload(std::vector<T> const& host) {
  return to_device(exec(), "quadriga::test::input", host);
}

/// Each rank tests other data.
inline std::mt19937_64 generator() { return std::mt19937_64(comm().rank()); }

}  // namespace quadriga::test
