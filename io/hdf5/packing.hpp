// What the attributes of NetCDF's CF conventions say that a dataset's stored numbers stand for.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "quadriga/io/hdf5/handle.hpp"

namespace quadriga::io {

class Hdf5Object;

namespace detail {

class Packing {
 public:
  /// `handle` is that of `dataset`.
  Packing(Hdf5Object const& dataset, Handle const& handle);

  /// Whether a stored number that is no hole may stand for another.
  [[nodiscard]] bool changes_values() const { return scale_ != 1 || offset_ != 0 || wrap_ != 0; }

  /// Holes become NaN.
  template <class T>
  void unpack(std::span<T> values) const {
    if (blanks_.empty() && !changes_values() && std::isinf(least_) && std::isinf(most_)) return;
    for (T& value : values) {
      auto const stored = value + (value < 0 ? wrap_ : 0.0);
      bool const hole = stored < least_ || stored > most_ || std::ranges::find(blanks_, stored) != blanks_.end();
      value = static_cast<T>(hole ? std::nan("") : stored * scale_ + offset_);
    }
  }

 private:
  void find_blanks(Hdf5Object const& dataset, Handle const& handle);
  void find_valid_range(Hdf5Object const& dataset, Handle const& handle, bool holds_integers);
  [[nodiscard]] double unwrapped(double stored) const { return stored < 0 ? stored + wrap_ : stored; }

  double scale_, offset_;
  double wrap_ = 0;  ///< What a negative integer lacks, if `_Unsigned` says that it has no sign.
  std::vector<double> blanks_;
  double least_ = -HUGE_VAL, most_ = HUGE_VAL;  ///< Of the stored numbers that are valid.
};

}  // namespace detail
}  // namespace quadriga::io
