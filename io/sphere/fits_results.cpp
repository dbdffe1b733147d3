#include <fmt/core.h>

#include "quadriga/io/sphere/detail/fits_table.hpp"
#include "quadriga/io/sphere/detail/ordering.hpp"
#include "quadriga/io/sphere/detail/writing.hpp"

namespace quadriga::io {
namespace {

using sphere::Grid;

std::vector<std::string> column_names(sphere::Components const& components) {
  std::vector<std::string> names;
  if (components.has_scalar()) names.emplace_back("TEMPERATURE");
  if (components.spin() == 2) {
    names.insert(names.end(), {"Q_POLARISATION", "U_POLARISATION"});
  } else if (components.spin() > 0) {
    names.insert(names.end(), {"REAL", "IMAGINARY"});
  }
  return names;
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
  if (layout.components.spin() > 0) table.set("SPIN", layout.components.spin(), "of the last two columns");
  if (layout.components.spin() == 2) table.set("POLCCONV", "COSMO", "sign convention of U");
  table.set("CREATOR", "Quadriga", "software");
  table.add_history(command);
}

}  // namespace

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
  StagedFile staged(comm, location.file);
  comm.agree([&] {
    if (comm.rank() != 0) return;
    std::filesystem::remove(staged.path());  // CFITSIO makes only a file that does not exist.
    auto table = detail::FitsTable::create(staged.path(), location.str(), column_names(layout.components),
                                           layout.grid.pixels(), layout.single);
    describe(table, layout, command);
    table.close();
  });
  Index const columns = layout.components.count(), size = std::ssize(map) / columns;
  for (Index column = 0; column < columns; ++column) {
    detail::MapPieces const placed(context, layout, map.subspan(column * size, size), 0);
    // CFITSIO rewrites whole blocks, so the ranks take turns.
    for (int turn = 0; turn < comm.size(); ++turn) {
      comm.agree([&] {
        if (turn != comm.rank()) return;
        auto table = detail::FitsTable::update(staged.path(), location.str());
        for (Piece<double> const& piece : placed.pieces()) table.write(column, piece.first, piece.values);
        table.close();
      });
    }
  }
  staged.commit();
}

}  // namespace quadriga::io
