#pragma once

namespace quadriga::sphere {

/// Where transforms spent their time on this rank, and their nominal work on all ranks: 6 flops for each coefficient
/// and ring pair of a scalar, and 24 of a field with spin, whether or not a term is skipped or a recurrence shared.
struct TransformCosts {
  double legendre_seconds = 0, fft_seconds = 0, exchange_seconds = 0;
  double flops = 0;
};

}  // namespace quadriga::sphere
