#pragma once

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::sphere {

/// What one entry of a batch is made of: a scalar, the two components of a field with spin, or a scalar and then those.
class Components {
 public:
  /// One component at spin 0, and else two. Throws InputError unless 0 <= spin <= Band::largest_degree.
  [[nodiscard]] static Components of_spin(Index spin);

  /// I, Q and U, whose coefficients are T, E and B.
  [[nodiscard]] static Components polarised() { return {2, true}; }

  /// A scalar.
  Components() = default;

  [[nodiscard]] Index spin() const { return spin_; }
  [[nodiscard]] bool has_scalar() const { return has_scalar_; }
  [[nodiscard]] Index count() const { return (has_scalar_ ? 1 : 0) + (spin_ > 0 ? 2 : 0); }

  /// The spin that a component goes with. Its coefficients below that degree are zero.
  [[nodiscard]] Index spin_of(Index component) const { return has_scalar_ && component == 0 ? 0 : spin_; }

  /// T for the scalar, and E and B for the gradient and the curl.
  [[nodiscard]] char letter(Index component) const { return "TEB"[component + (has_scalar_ ? 0 : 1)]; }

  bool operator==(Components const&) const = default;

 private:
  Components(Index spin, bool has_scalar) : spin_(spin), has_scalar_(has_scalar) {}

  Index spin_ = 0;
  bool has_scalar_ = true;
};

}  // namespace quadriga::sphere
