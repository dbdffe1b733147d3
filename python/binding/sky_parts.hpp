// Between whole maps, coefficients or values in the caller's arrays, and this rank's part of them on the device.
#pragma once

#include "python/binding/arrays.hpp"
#include "quadriga/core/sphere/grids/grid.hpp"
#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::python {

/// A plane is one component of one entry. An array is planes, one after another.
class SkyPart {
 public:
  SkyPart(Context const& context, sphere::Grid const& grid, io::Ordering ordering);

  /// The caller's planes have the band `stored`, which is cut or padded with zeros.
  SkyPart(Context const& context, sphere::Band const& stored, sphere::Band const& band);

  /// Of values at points.
  SkyPart(Context const& context, Partition const& points);

  /// Every rank has the whole of these numbers.
  explicit SkyPart(Index count) : shape_{count}, whole_(count), own_(count) {}

  /// For a caller whose arrays are this rank's parts.
  [[nodiscard]] SkyPart as_given() const;

  [[nodiscard]] Element element() const { return element_; }
  [[nodiscard]] std::vector<Index> const& shape() const { return shape_; }  ///< Of a whole plane.
  [[nodiscard]] Index whole() const { return whole_; }
  [[nodiscard]] Index own_doubles() const { return own_ * doubles(); }
  [[nodiscard]] bool is_whole() const { return !places_; }
  [[nodiscard]] bool is_split() const { return is_split_; }

  /// Where in a plane each item of the part is, or -1 if it is not there.
  [[nodiscard]] Vector<Index> places(Exec const& exec) const;

  /// Fills `to` with the parts of some planes from `first` on.
  void take(Exec const& exec, Array const& array, Index first, Vector<double> const& to) const;

  /// The reverse. The other ranks' items become zero.
  void put(Exec const& exec, ConstVector<double> const& from, Array const& array, Index first, Index planes) const;

 private:
  [[nodiscard]] Index doubles() const { return element_ == Element::complex128 ? 2 : 1; }

  Element element_ = Element::float64;
  std::vector<Index> shape_;
  Index whole_, own_;
  std::optional<Vector<Index>> places_;  ///< Unset if the part is the plane.
  bool is_split_ = false;
};

}  // namespace quadriga::python
