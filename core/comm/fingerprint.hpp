#pragma once

#include <cstdint>
#include <string>

#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/vector.hpp"

namespace quadriga {

/// A 64-bit hash of distributed arrays that does not depend on how they are shared over the ranks. It tells different
/// data apart, and is no defence against forgery. All is collective, and reads each array once.
class Fingerprint {
 public:
  explicit Fingerprint(Context const& context) : context_(&context) {}

  /// The ranks' parts of an array, one after another.
  void add(ConstVector<double> const& share);
  void add(ConstVector<Index> const& share);
  void add(ConstVector<std::int32_t> const& share);

  /// The lengths of rows, given as this rank's offsets.
  void add_lengths(ConstVector<Index> const& offsets);

  /// Sixteen hexadecimal digits.
  [[nodiscard]] std::string text() const;

 private:
  Context const* context_;
  std::uint64_t hash_ = 0;
};

}  // namespace quadriga
