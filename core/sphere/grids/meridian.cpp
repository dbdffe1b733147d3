#include "quadriga/core/sphere/grids/meridian.hpp"

namespace quadriga::sphere {

void turn_east(LocalBand const& share, double angle, std::span<std::complex<double>> alm) {
  for (Index slot = 0; slot < share.orders(); ++slot) {
    std::complex<double> const phase = std::polar(1.0, -static_cast<double>(share.order(slot)) * angle);
    for (Index first = share.first(slot); first < std::ssize(alm); first += share.size()) {
      for (std::complex<double>& value : alm.subspan(first, share.degrees(slot))) value *= phase;
    }
  }
}

}  // namespace quadriga::sphere
