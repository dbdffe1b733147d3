// Arrays to and from Python with no copy: NumPy's by the buffer protocol, and all others by DLPack.
#pragma once

#include <pybind11/pybind11.h>

#include "python/binding/binding.hpp"

namespace quadriga::python {

/// The memory of a buffer or of a DLPack capsule, which is valid for as long as `keeper` lives.
struct Loan {
  Array array;
  pybind11::object keeper;
};

/// Throws BadInput unless it is contiguous, holds one of the Elements, and is on the host or on the GPU of `place`.
[[nodiscard]] Loan borrow(pybind11::handle source, Place const& place);

/// An array of ours as Python holds it.
struct Gift {
  Array array;
  Place place;

  [[nodiscard]] pybind11::buffer_info buffer() const;
  [[nodiscard]] std::pair<int, int> device() const;
  [[nodiscard]] pybind11::capsule capsule() const;
};

}  // namespace quadriga::python
