#include "quadriga/io/sphere/map_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "quadriga/core/runtime/host_threads.hpp"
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

/// Which rank has a ring, and where the ring starts in that rank's part.
struct RingHome {
  Index rank, first;
};

std::vector<RingHome> homes_of_rings(Grid const& grid, int ranks) {
  std::vector<RingHome> homes;
  std::vector<Index> filled(ranks);
  for (Index ring = 0; ring < grid.rings(); ++ring) {
    int const rank = LocalGrid::owner(grid, ring, ranks);
    homes.push_back({rank, filled[rank]});
    filled[rank] += grid.ring_size(ring);
  }
  return homes;
}

sphere::RingPixel locate(Grid const& grid, Ordering ordering, Index number) {
  if (ordering == Ordering::nested) return sphere::from_nested(grid, number);
  Index const ring = grid.ring_of(number);
  return {ring, number - grid.ring_first(ring)};
}

/// The file's number for the pixel at `place` in a part.
Index number_of(Grid const& grid, Ordering ordering, LocalGrid const& share, Index place) {
  Index const row = share.row_of(place);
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
  read_components(entry, components, shares);
}

std::vector<double> MapFile::read(Index entry) const {
  Communicator const& comm = comm_of(*context_);
  auto share = comm.agree([&] { return std::vector<double>(LocalGrid(grid(), comm.rank(), comm.size()).size()); });
  read_components(entry, 1, share);
  return share;
}

void MapFile::read_components(Index entry, Index components, std::span<double> shares) const {
  Communicator const& comm = comm_of(*context_);
  bool const infinite = ordering_ == Ordering::ring && !source_->read_numbers
                            ? comm.agree([&] { return read_rings(entry, components, shares); })
                            : read_scattered(entry, components, shares);
  if (!comm.any(infinite)) return;
  Index const size = std::ssize(shares) / components;
  for (Index c = 0; c < components; ++c) {
    comm.agree([&] {
      for (Index i = 0; i < size; ++i) {
        if (!std::isinf(shares[c * size + i])) continue;
        throw InputError(fmt::format("{}: {} is {}; mark a pixel that has no data with NaN or UNSEEN", name_,
                                     pixel_name(entry, i), grid().nside() > 0 ? "infinite" : "not finite"));
      }
    });
  }
}

bool MapFile::read_rings(Index entry, Index components, std::span<double> shares) const {
  Communicator const& comm = comm_of(*context_);
  LocalGrid const rows(grid(), comm.rank(), comm.size());
  std::vector<detail::ItemRun> runs;
  for (Index row = 0; row < rows.rows(); ++row) {
    detail::add_run(runs, {grid().ring_first(rows.ring(row)), grid().ring_size(rows.ring(row)), rows.first(row)});
  }
  return source_->read_values(entry, components, runs, shares);
}

/// Each rank reads one stretch of the file, and sends its pixels to the ranks that have their rings.
bool MapFile::read_scattered(Index entry, Index components, std::span<double> shares) const {
  Communicator const& comm = comm_of(*context_);
  Partition const stretches = Partition::even(source_->items, comm.size());
  std::vector<RingHome> const homes = homes_of_rings(grid(), comm.size());
  Index const size = std::ssize(shares) / components;
  bool const partial = bool(source_->read_numbers);
  bool infinite = false;
  std::vector<double> values, numbers;
  auto const check_numbers = [&, pixels = grid().pixels()](Index first) {
    for (Index i = 0; i < std::ssize(numbers); ++i) {
      double const number = numbers[i];
      if (number >= 0 && number < static_cast<double>(pixels) && number == std::floor(number)) continue;
      throw InputError(fmt::format("{}: entry {} is for pixel {}, but nside {} has the pixels 0 to {}", name_,
                                   first + i + 1, number, grid().nside(), pixels - 1));
    }
  };
  auto const make = [&](Index done, std::span<detail::RoutedPixel> pixels) {
    Index const first = stretches.first(comm.rank()) + done, count = std::ssize(pixels);
    values.resize(components * count);
    infinite |= source_->read_values(entry, components, std::array{detail::ItemRun{first, count, 0}}, values);
    numbers.resize(partial ? count : 0);
    if (partial) source_->read_numbers(first, numbers);
    check_numbers(first);
    on_host_ranges(count, [&](IndexRange own) {
      for (Index i = own.first; i < own.end; ++i) {
        auto const [ring, along] = locate(grid(), ordering_, partial ? Index(numbers[i]) : first + i);
        pixels[i].rank = homes[ring].rank;
        pixels[i].at = homes[ring].first + along;
        for (Index c = 0; c < components; ++c) pixels[i].values[c] = values[c * count + i];
      }
    });
  };
  if (partial) std::ranges::fill(shares, sphere::unseen);
  auto taken = comm.agree([&] { return std::vector<bool>(partial ? size : 0); });
  auto const take = [&](std::span<detail::RoutedPixel const> pixels) {
    for (detail::RoutedPixel const& pixel : pixels.first(partial ? pixels.size() : 0)) {
      if (taken[pixel.at]) {
        throw InputError(fmt::format("{}: pixel {} is listed twice", name_,
                                     number_of(grid(), ordering_, {grid(), comm.rank(), comm.size()}, pixel.at)));
      }
      taken[pixel.at] = true;
    }
    detail::place_pixels(pixels, components, shares);
  };
  detail::scatter(*context_, stretches.count(comm.rank()), make, take);
  return infinite;
}

}  // namespace quadriga::io
