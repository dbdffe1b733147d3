#pragma once

#include <vector>

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sphere/fft/ring_phases.hpp"
#include "quadriga/core/sphere/legendre/legendre.hpp"

namespace quadriga::sphere::detail {

/// The phases of some fields between the two stages, and the all-to-all that turns them from being shared by order to
/// being shared by ring. The Legendre stage lays rings out by the rank that they go to, so nothing has to be packed.
class Phases {
 public:
  /// Has room for up to `most_fields`. Does not communicate.
  Phases(Context const& context, Grid const& grid, Band const& band, int most_fields);

  [[nodiscard]] static MemoryNeed memory_need(Context const& context, Grid const& grid, Band const& band,
                                              Index most_fields);

  /// Whether the Legendre stage can work on the FFT's own spectra: with no exchange, shift or aliasing between them.
  [[nodiscard]] static bool are_spectra(Context const& context, Grid const& grid, Band const& band);

  /// The length of one field's row in the Legendre stage.
  [[nodiscard]] static Index columns(Context const& context, Grid const& grid, Band const& band);

  /// The row of each ring in the Legendre stage.
  [[nodiscard]] static std::vector<int> ring_rows(Grid const& grid, int ranks);

  /// The layout depends on the number of `fields` in use.
  [[nodiscard]] OrderPhases by_order(int fields) const;
  [[nodiscard]] RingPhases by_ring(int fields) const;  ///< Of the first field.

  /// Collective. Kernels that are launched between a start and finish() overlap the all-to-all.
  void start_to_rings(int fields);
  void start_to_orders(int fields);
  void finish() { exchange_.finish(); }

 private:
  /// No rank has more elements than this, on either side.
  [[nodiscard]] Index most_elements(int fields) const;

  int ranks_;
  Index rings_, own_rings_, orders_, columns_;
  std::vector<Partition> by_ring_owner_, by_order_owner_;  ///< For each number of fields.
  Vector<PairRows> pair_rows_;
  Vector<Complex> of_orders_, of_rings_;
  Exchange exchange_;
};

}  // namespace quadriga::sphere::detail
