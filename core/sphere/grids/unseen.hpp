#pragma once

namespace quadriga::sphere {

/// HEALPix's value for a pixel that has no data.
inline constexpr double unseen = -1.6375e30;

/// Whether a pixel has no data: it is NaN, or `unseen` even after rounding to a float.
constexpr bool is_unseen(double value) { return !(value < unseen * (1 + 1e-6) || value > unseen * (1 - 1e-6)); }

}  // namespace quadriga::sphere
