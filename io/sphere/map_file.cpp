#include "quadriga/io/sphere/map_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "quadriga/core/sphere/grids/nested.hpp"
#include "quadriga/core/sphere/grids/shares.hpp"
#include "quadriga/core/sphere/grids/unseen.hpp"
#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/map_source.hpp"
#include "quadriga/io/sphere/detail/scatter.hpp"
#include "quadriga/io/sphere/detail/variables.hpp"

namespace quadriga::io {
namespace {

using sphere::Grid;
using sphere::LocalGrid;

/// Where each ring starts in the part of the rank that has it.
std::vector<Index> places_in_shares(Grid const& grid, int ranks) {
  std::vector<Index> places, filled(ranks);
  for (Index ring = 0; ring < grid.rings(); ++ring) {
    Index& count = filled[LocalGrid::owner(grid, ring, ranks)];
    places.push_back(count);
    count += grid.ring_size(ring);
  }
  return places;
}

sphere::RingPixel locate(Grid const& grid, Ordering ordering, Index number) {
  if (ordering == Ordering::nested) return sphere::from_nested(grid, number);
  Index const ring = grid.ring_of(number);
  return {ring, number - grid.ring_first(ring)};
}

/// The file's number for the pixel at `place` in a part.
Index number_of(Grid const& grid, Ordering ordering, LocalGrid const& share, Index place) {
  Index row = 0;
  while (share.first(row + 1) <= place) ++row;
  sphere::RingPixel const pixel{share.ring(row), place - share.first(row)};
  return ordering == Ordering::nested ? sphere::to_nested(grid, pixel) : grid.ring_first(pixel.ring) + pixel.along;
}

}  // namespace

MapFile::MapFile(Context const& context, Location const& location, SkySettings const& asked,
                 std::vector<Index> const& fields, SkySettings const& assumed, MapAxes const& like)
    : context_(&context), name_(location.str()) {
  source_ = comm_of(context).agree([&] {
    bool const in_hdf5 = is_hdf5(location);
    detail::refuse_classic_netcdf(location);
    return std::make_shared<detail::MapSource>(in_hdf5 ? detail::open_hdf5_map(location, asked, fields, assumed, like)
                                                       : detail::open_fits_map(location.file, asked, fields, assumed));
  });
  ordering_ = asked.ordering.value_or(stored().ordering.value_or(assumed.ordering.value_or(Ordering::ring)));
  if (!asked.ordering && grid().kind() != Grid::Kind::healpix) ordering_ = Ordering::ring;
  if (ordering_ == Ordering::nested) blaming(name_, [&] { sphere::require_nestable(grid()); });
}

Grid const& MapFile::grid() const { return source_->grid; }
SkySettings const& MapFile::stored() const { return source_->stored; }
FieldChoice MapFile::field() const { return source_->field; }
std::optional<Index> MapFile::batch() const { return source_->batch; }
std::vector<BatchAxis> const& MapFile::batch_axes() const { return source_->batch_axes; }
MapLabels const& MapFile::labels() const { return source_->labels; }
std::vector<std::string> const& MapFile::notes() const { return source_->notes; }

MapAxes MapFile::axes() const {
  MapAxes found = source_->axes;
  for (BatchAxis const& axis : batch_axes()) found.leading.push_back(axis.extent);
  return found;
}

std::string MapFile::pixel_name(Index entry, Index place) const {
  Communicator const& comm = comm_of(*context_);
  Index const number = number_of(grid(), ordering_, {grid(), comm.rank(), comm.size()}, place);
  if (grid().kind() == Grid::Kind::healpix) {
    return fmt::format("pixel {}{}", number, batch() ? fmt::format(" of map {}", entry) : "");
  }
  std::vector<Index> const& pixels = source_->axes.meridians.pixels;
  Index const ring = number / grid().nphi(), along = number % grid().nphi();
  return fmt::format("the value in row {}, column {} of entry {}",
                     source_->axes.south_first ? grid().mirror(ring) : ring,
                     pixels.empty() ? along : std::ranges::find(pixels, along) - pixels.begin(), entry);
}

void MapFile::read(Index entry, std::span<double> shares) const {
  Communicator const& comm = comm_of(*context_);
  Index const components = source_->field.components.count(), size = LocalGrid(grid(), comm.rank(), comm.size()).size();
  comm.agree([&] { sphere::require_part_size("pixels", shares.size(), components * size); });
  for (Index c = 0; c < components; ++c) read_component(entry, c, shares.subspan(c * size, size));
}

std::vector<double> MapFile::read(Index entry) const {
  Communicator const& comm = comm_of(*context_);
  auto share = comm.agree([&] { return std::vector<double>(LocalGrid(grid(), comm.rank(), comm.size()).size()); });
  read_component(entry, 0, share);
  return share;
}

void MapFile::read_component(Index entry, Index component, std::span<double> share) const {
  Communicator const& comm = comm_of(*context_);
  LocalGrid const rows(grid(), comm.rank(), comm.size());
  if (ordering_ == Ordering::ring && !source_->read_numbers) {
    comm.agree([&] { read_rings(entry, component, share); });
  } else {
    std::ranges::fill(share, sphere::unseen);
    read_scattered(entry, component, share);
  }
  comm.agree([&] {
    for (Index i = 0; i < rows.size(); ++i) {
      if (!std::isinf(share[i])) continue;
      throw InputError(fmt::format("{}: {} is {}; mark a pixel that has no data with NaN or UNSEEN", name_,
                                   pixel_name(entry, i), grid().nside() > 0 ? "infinite" : "not finite"));
    }
  });
}

void MapFile::read_rings(Index entry, Index component, std::span<double> share) const {
  Communicator const& comm = comm_of(*context_);
  LocalGrid const rows(grid(), comm.rank(), comm.size());
  for (Index row = 0, end = 0; row < rows.rows(); row = end) {
    end = rows.end_of_run(row);
    source_->read_values(entry, component, grid().ring_first(rows.ring(row)),
                         share.subspan(rows.first(row), rows.first(end) - rows.first(row)));
  }
}

/// Each rank reads one stretch of the file, and sends its pixels to the ranks that have their rings.
void MapFile::read_scattered(Index entry, Index component, std::span<double> share) const {
  Communicator const& comm = comm_of(*context_);
  Partition const stretches = Partition::even(source_->items, comm.size());
  std::vector<Index> const places = places_in_shares(grid(), comm.size());
  std::vector<double> values, numbers;
  auto const listed_number = [&, pixels = grid().pixels()](double number, Index item) {
    if (number >= 0 && number < static_cast<double>(pixels) && number == std::floor(number)) return Index(number);
    throw InputError(fmt::format("{}: entry {} is for pixel {}, but nside {} has the pixels 0 to {}", name_, item + 1,
                                 number, grid().nside(), pixels - 1));
  };
  auto const make = [&](Index done, std::span<detail::RoutedPixel> pixels) {
    Index const first = stretches.first(comm.rank()) + done;
    values.resize(pixels.size());
    source_->read_values(entry, component, first, values);
    numbers.resize(source_->read_numbers ? pixels.size() : 0);
    if (!numbers.empty()) source_->read_numbers(first, numbers);
    for (Index i = 0; i < std::ssize(pixels); ++i) {
      Index const number = numbers.empty() ? first + i : listed_number(numbers[i], first + i);
      auto const [ring, along] = locate(grid(), ordering_, number);
      pixels[i] = {LocalGrid::owner(grid(), ring, comm.size()), places[ring] + along, values[i]};
    }
  };
  auto taken = comm.agree([&] { return std::vector<bool>(share.size()); });
  auto const take = [&](std::span<detail::RoutedPixel const> pixels) {
    for (detail::RoutedPixel const& pixel : pixels) {
      if (taken[pixel.at]) {
        throw InputError(fmt::format("{}: pixel {} is listed twice", name_,
                                     number_of(grid(), ordering_, {grid(), comm.rank(), comm.size()}, pixel.at)));
      }
      taken[pixel.at] = true;
      share[pixel.at] = pixel.value;
    }
  };
  detail::scatter(*context_, stretches.count(comm.rank()), make, take);
}

}  // namespace quadriga::io
