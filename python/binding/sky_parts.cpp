#include "python/binding/sky_parts.hpp"

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/runtime/host_threads.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sphere/grids/nested.hpp"
#include "quadriga/core/sphere/grids/shares.hpp"

namespace quadriga::python {
namespace {

Vector<Index> counting(Exec const& exec, Index first, Index count) {
  return device::tabulate<Index>(
      exec, "quadriga::python::places"_label, count, KOKKOS_LAMBDA(Index i) { return first + i; });
}

std::vector<Index> room_for_places(Context const& context, Index count) {
  require_memory(context, {8 * static_cast<double>(count), 8 * static_cast<double>(count)}, "the order of the array");
  return std::vector<Index>(count);
}

}  // namespace

SkyPart::SkyPart(Context const& context, sphere::Grid const& grid, io::Ordering ordering)
    : shape_(grid.is_regular() ? std::vector{grid.rings(), grid.nphi()} : std::vector{grid.pixels()}),
      whole_(grid.pixels()),
      own_(whole_),
      is_split_(context.ranks() > 1) {
  bool const is_nested = ordering == io::Ordering::nested;
  if (is_nested) sphere::require_nestable(grid);
  if (!is_split_ && !is_nested) return;
  sphere::LocalGrid const rows(grid, context.rank(), context.ranks());
  std::vector<Index> places = room_for_places(context, own_ = rows.size());
  on_host_threads(static_cast<int>(rows.rows()), [&](int row) {
    Index const ring = rows.ring(row);
    for (Index along = 0; along < grid.ring_size(ring); ++along)
      places[rows.first(row) + along] =
          is_nested ? sphere::to_nested(grid, {ring, along}) : grid.ring_first(ring) + along;
  });
  places_ = to_device(context.exec(), "quadriga::python::places"_label, places);
}

SkyPart::SkyPart(Context const& context, sphere::Band const& stored, sphere::Band const& band)
    : element_(Element::complex128),
      shape_{stored.size()},
      whole_(stored.size()),
      own_(whole_),
      is_split_(context.ranks() > 1) {
  if (!is_split_ && stored == band) return;
  sphere::LocalBand const orders(band, context.rank(), context.ranks());
  std::vector<Index> places = room_for_places(context, own_ = orders.size());
  for (Index slot = 0, i = 0; slot < orders.orders(); ++slot) {
    for (Index m = orders.order(slot), l = m; l <= band.lmax(); ++l)
      places[i++] = l <= stored.lmax() && m <= stored.mmax() ? stored.index(l, m) : -1;
  }
  places_ = to_device(context.exec(), "quadriga::python::places"_label, places);
}

SkyPart::SkyPart(Context const& context, Partition const& points)
    : shape_{points.total()},
      whole_(points.total()),
      own_(points.count(context.rank())),
      is_split_(context.ranks() > 1) {
  if (is_split_) places_ = counting(context.exec(), points.first(context.rank()), own_);
}

SkyPart SkyPart::as_given() const {
  SkyPart part(own_);
  part.element_ = element_;
  return part;
}

Vector<Index> SkyPart::places(Exec const& exec) const {
  Vector<Index> copied = counting(exec, 0, own_);
  if (places_) copy(exec, copied, *places_);
  return copied;
}

void SkyPart::take(Exec const& exec, Array const& array, Index first, Vector<double> const& to) const {
  if (length(to) == 0) return;
  if (!places_) return copy_bytes(exec, to.data(), item_at(array, first * whole_), length(to) * Index{sizeof(double)});
  Index const width = doubles(), own = own_, whole = whole_, planes = length(to) / own_doubles();
  Array const numbers{array.data, Element::float64, {}, array.on_gpu};
  Vector<double> const from =
      to_vector<double>(exec, numbers, {first * whole * width, (first + planes) * whole * width});
  Vector<Index> const places = *places_;
  device::for_each(
      exec, "quadriga::python::take_part"_label, length(to), QUADRIGA_LAMBDA(Index i) {
        Index const item = i / width, place = places(item % own);
        to(i) = place < 0 ? 0 : from((item / own * whole + place) * width + i % width);
      });
  exec.fence();
}

void SkyPart::put(Exec const& exec, ConstVector<double> const& from, Array const& array, Index first,
                  Index planes) const {
  Array const numbers{array.data, Element::float64, {}, array.on_gpu};
  Index const width = doubles(), own = own_, whole = whole_;
  if (!places_) return copy_into(exec, numbers, first * whole * width, from);
  auto const to = zeros<double>(exec, "quadriga::python::planes"_label, planes * whole * width);
  Vector<Index> const places = *places_;
  device::for_each(
      exec, "quadriga::python::put_part"_label, length(from), QUADRIGA_LAMBDA(Index i) {
        Index const item = i / width;
        to((item / own * whole + places(item % own)) * width + i % width) = from(i);
      });
  copy_into(exec, numbers, first * whole * width, to);
}

}  // namespace quadriga::python
