#pragma once

#include "quadriga/core/runtime/kokkos_compat.hpp"

namespace quadriga::sphere {

using Complex = Kokkos::complex<double>;

}  // namespace quadriga::sphere
