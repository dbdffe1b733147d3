#include "quadriga/io/sphere/results.hpp"

#include <fmt/core.h>

#include <cmath>

#include "quadriga/core/sphere/nested.hpp"
#include "quadriga/core/sphere/shares.hpp"
#include "quadriga/io/sphere/detail/fits_table.hpp"
#include "quadriga/io/sphere/detail/ordering.hpp"
#include "quadriga/io/sphere/detail/scatter.hpp"

namespace quadriga::io {
namespace {

using sphere::Grid;

/// Adds a piece, or lengthens the last one if it follows on from that both in the file and in memory.
template <class T>
void append(std::vector<Piece<T>>& pieces, Index first, std::span<T const> values) {
  if (!pieces.empty()) {
    Piece<T>& last = pieces.back();
    if (last.first + std::ssize(last.values) == first && last.values.data() + last.values.size() == values.data()) {
      last.values = {last.values.data(), last.values.size() + values.size()};
      return;
    }
  }
  if (!values.empty()) pieces.push_back({first, values});
}

/// This rank's stretch of a map in NESTED order.
std::vector<double> nested_stretch(Context const& context, Grid const& grid, std::span<double const> map) {
  Communicator const& comm = comm_of(context);
  sphere::GridShare const rows(grid, comm.rank(), comm.size());
  Partition const stretches = Partition::even(grid.pixels(), comm.size());
  auto stretch = comm.agree([&] { return std::vector<double>(stretches.count(comm.rank())); });
  Index row = 0;
  auto const make = [&](Index place, std::span<detail::RoutedPixel> pixels) {
    for (detail::RoutedPixel& pixel : pixels) {
      if (place == rows.first(row + 1)) ++row;
      Index const number = sphere::to_nested(grid, {rows.ring(row), place - rows.first(row)});
      int const rank = stretches.owner(number);
      pixel = {rank, number - stretches.first(rank), map[place++]};
    }
  };
  detail::scatter(context, rows.size(), make, [&](std::span<detail::RoutedPixel const> pixels) {
    for (detail::RoutedPixel const& pixel : pixels) stretch[pixel.at] = pixel.value;
  });
  return stretch;
}

/// This rank's pixels of some maps, placed as the file has them.
class MapPieces {
 public:
  MapPieces(Context const& context, SkyLayout const& layout, Entries<double> const& maps) {
    Communicator const& comm = comm_of(context);
    Grid const& grid = layout.grid;
    sphere::GridShare const rows(grid, comm.rank(), comm.size());
    if (layout.ordering == Ordering::nested) sphere::require_nestable(grid);
    for (Index entry = 0; entry < std::ssize(maps); ++entry) {
      Index const before = entry * grid.pixels();
      if (layout.ordering == Ordering::nested) {
        stretches_.push_back(nested_stretch(context, grid, maps[entry]));
        append<double>(pieces_, before + even_split(grid.pixels(), comm.size(), comm.rank()), stretches_.back());
        continue;
      }
      for (Index row = 0; row < rows.rows(); ++row) {
        Index const ring = rows.ring(row);
        append(pieces_, before + grid.ring_first(ring), maps[entry].subspan(rows.first(row), grid.ring_size(ring)));
      }
    }
  }

  [[nodiscard]] std::vector<Piece<double>> const& pieces() const { return pieces_; }

 private:
  std::vector<std::vector<double>> stretches_;
  std::vector<Piece<double>> pieces_;
};

std::vector<Index> with_batch(SkyLayout const& layout, std::vector<Index> shape) {
  if (layout.batch) shape.insert(shape.begin(), *layout.batch);
  return shape;
}

void describe(ResultFile& file, SkyLayout const& layout) {
  file.set_integer("lmax", layout.band.lmax());
  file.set_integer("mmax", layout.band.mmax());
  file.set_integer("spin", 0);
  if (layout.grid.kind() == Grid::Kind::healpix) {
    file.set_text("grid", "healpix");
    file.set_integer("nside", layout.grid.nside());
  } else {
    file.set_text("grid", "gl");
    file.set_integer("ntheta", layout.grid.rings());
    file.set_integer("nphi", layout.grid.nphi());
  }
}

std::vector<double> colatitudes(Grid const& grid) {
  std::vector<sphere::Latitude> const latitudes = grid.latitudes();
  std::vector<double> theta;
  for (Index ring = 0; ring < grid.rings(); ++ring) {
    sphere::Latitude const& at = latitudes[grid.pair_of(ring)];
    theta.push_back(static_cast<double>(std::atan2(at.sin, ring < grid.pairs() ? at.cos : -at.cos)));
  }
  return theta;
}

void describe(detail::FitsTable& table, SkyLayout const& layout, std::string const& command) {
  table.set("PIXTYPE", "HEALPIX", "pixelisation");
  table.set("ORDERING", detail::name_of(layout.ordering), "RING or NESTED");
  table.set("NSIDE", layout.grid.nside(), "resolution");
  table.set("FIRSTPIX", 0, "first pixel, counted from 0");
  table.set("LASTPIX", layout.grid.pixels() - 1, "last pixel, counted from 0");
  table.set("INDXSCHM", "IMPLICIT", "pixels are numbered by their place");
  table.set("OBJECT", "FULLSKY", "coverage");
  table.set("MAX-LPOL", layout.band.lmax(), "highest degree");
  table.set("CREATOR", "Quadriga", "software");
  table.add_history(command);
}

}  // namespace

void write_maps(Context const& context, ResultFile& file, SkyLayout const& layout, Entries<double> const& maps) {
  Grid const& grid = layout.grid;
  MapPieces const placed(context, layout, maps);
  if (grid.kind() == Grid::Kind::healpix) {
    file.write_pieces("map", with_batch(layout, {1, grid.pixels()}), placed.pieces());
    file.set_text("ordering", detail::name_of(layout.ordering));
  } else {
    file.write_pieces("map", with_batch(layout, {1, grid.rings(), grid.nphi()}), placed.pieces());
    file.write_whole("theta", {grid.rings()}, colatitudes(grid));
  }
  describe(file, layout);
}

void write_coefficients(Context const& context, ResultFile& file, SkyLayout const& layout,
                        Entries<std::complex<double>> const& coefficients) {
  sphere::Band const& band = layout.band;
  sphere::BandShare const orders(band, comm_of(context).rank(), comm_of(context).size());
  std::vector<Piece<std::complex<double>>> pieces;
  for (Index entry = 0; entry < std::ssize(coefficients); ++entry) {
    for (Index slot = 0; slot < orders.orders(); ++slot) {
      append(pieces, entry * band.size() + band.index(orders.order(slot), orders.order(slot)),
             coefficients[entry].subspan(orders.first(slot), orders.degrees(slot)));
    }
  }
  file.write_pieces("alm", with_batch(layout, {1, band.size()}), pieces);
  describe(file, layout);
}

void write_spectra(Context const& context, ResultFile& file, SkyLayout const& layout, Entries<double> const& spectra) {
  Index const degrees = layout.band.lmax() + 1;
  std::vector<Piece<double>> pieces;
  for (Index entry = 0; entry < std::ssize(spectra) && comm_of(context).rank() == 0; ++entry) {
    append(pieces, entry * degrees, spectra[entry]);
  }
  file.write_pieces("cl/TT", with_batch(layout, {degrees}), pieces);
  describe(file, layout);
}

bool names_fits(Location const& location) {
  std::filesystem::path name = lower_case(location.file.filename().string());
  if (name.extension() == ".gz") name = name.stem();
  return name.extension() == ".fits" || name.extension() == ".fit" || name.extension() == ".fts";
}

void require_fits_map(Location const& location, SkyLayout const& layout) {
  auto const refuse = [&](std::string const& why) { throw InputError(location.str() + ": " + why); };
  if (location.names_object()) refuse("a FITS file has no groups");
  if (lower_case(location.file.extension().string()) == ".gz") refuse("FITS is written uncompressed; leave out .gz");
  if (layout.grid.kind() != Grid::Kind::healpix) {
    refuse(fmt::format("FITS holds HEALPix maps, not {}; give --grid healpix:NSIDE or write HDF5", layout.grid.name()));
  }
  if (layout.entries() != 1) refuse(fmt::format("FITS holds one map, not a batch of {}; write HDF5", layout.entries()));
}

void write_fits_map(Context const& context, Location const& location, SkyLayout const& layout,
                    std::span<double const> map, std::string const& command) {
  require_fits_map(location, layout);
  Communicator const& comm = comm_of(context);
  MapPieces const placed(context, layout, {map});
  StagedFile staged(comm, location.file);
  auto const create = [&] {
    std::filesystem::remove(staged.path());  // CFITSIO makes only a file that does not exist.
    auto table = detail::FitsTable::create(staged.path(), location.str(), "TEMPERATURE", layout.grid.pixels());
    describe(table, layout, command);
    return table;
  };
  // CFITSIO rewrites whole blocks, so the ranks take turns.
  for (int turn = 0; turn < comm.size(); ++turn) {
    comm.agree([&] {
      if (turn != comm.rank()) return;
      auto table = turn == 0 ? create() : detail::FitsTable::update(staged.path(), location.str());
      for (Piece<double> const& piece : placed.pieces()) table.write(piece.first, piece.values);
      table.close();
    });
  }
  staged.commit();
}

}  // namespace quadriga::io
