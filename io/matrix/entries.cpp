#include "quadriga/io/matrix/entries.hpp"

namespace quadriga::io {

void mirror(Entries& entries) {
  if (entries.symmetry == Symmetry::general) return;
  std::size_t const stored = entries.share.size();
  entries.share.reserve(2 * stored);
  for (std::size_t k = 0; k < stored; ++k) {
    auto const [row, column, value] = entries.share[k];
    if (row == column) continue;
    entries.share.push_back({column, row, entries.symmetry == Symmetry::skew ? -value : value});
    if (entries.imaginary.empty()) continue;
    entries.imaginary.push_back(entries.symmetry == Symmetry::symmetric ? entries.imaginary[k] : -entries.imaginary[k]);
  }
  entries.symmetry = Symmetry::general;
}

}  // namespace quadriga::io
