#include "quadriga/io/sphere/coefficient_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "quadriga/core/sphere/grids/shares.hpp"
#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/labels.hpp"

namespace quadriga::io {
namespace {

using sphere::Band;

Hdf5Object open_dataset(Location const& location) {
  if (!is_hdf5(location)) throw InputError(location.str() + ": is not an HDF5 file, which coefficients are read from");
  Hdf5Object dataset = detail::with_long_axis_last(Hdf5Object(location).find_dataset("alm"));
  if (!dataset.is_complex() || dataset.shape().empty()) {
    throw InputError(dataset.location().str() + ": is not an array of complex numbers, as coefficients are");
  }
  return dataset;
}

/// Many pairs of lmax and mmax give the same length, so neither is ever taken from it.
Band band_of(Index length, SkySettings const& stored, SkySettings const& asked) {
  auto const lmax = stored.lmax ? stored.lmax : asked.lmax;
  if (!lmax) throw InputError("has no attribute lmax; give --lmax, and --mmax if that is smaller");
  if (!stored.mmax && stored.lmax && length == Band(*lmax, *lmax).size()) return {*lmax, *lmax};
  Band const band(*lmax, stored.mmax.value_or(asked.mmax.value_or(*lmax)));
  if (band.size() != length) {
    throw InputError(fmt::format("holds {} coefficients, but lmax {} and mmax {} have {}", length, band.lmax(),
                                 band.mmax(), band.size()));
  }
  return band;
}

}  // namespace

struct CoefficientFile::Source {
  Source(Location const& location, SkySettings const& asked, std::vector<Index> const& fields)
      : dataset(open_dataset(location)),
        shape(dataset.shape()),
        stored(detail::stored_settings(dataset, asked)),
        band(blaming(dataset.location().str(), [&] { return band_of(shape.back(), stored, asked); })),
        axes(dataset, shape.size() - 1, fields, asked, stored.spin),
        labels(detail::read_labels(dataset, axes)) {}

  void read(Band const& wanted, sphere::LocalBand const& orders, Index entry, Index component,
            std::span<std::complex<double>> share) const {
    std::ranges::fill(share, 0);
    Index const first = axes.fields_before(entry, component) * band.size();
    for (Index slot = 0; slot < orders.orders() && orders.order(slot) <= band.mmax(); ++slot) {
      Index const m = orders.order(slot);
      auto const values = share.subspan(orders.first(slot), std::min(band.lmax(), wanted.lmax()) + 1 - m);
      dataset.read(first + band.index(m, m), values);
      for (Index i = 0; i < std::ssize(values); ++i) {
        if (std::isfinite(values[i].real()) && std::isfinite(values[i].imag())) continue;
        throw InputError(fmt::format("{}: the coefficient at l = {}, m = {}{} is not finite", dataset.location().str(),
                                     m + i, m, axes.batch ? fmt::format(" of set {}", entry) : ""));
      }
    }
  }

  Hdf5Object dataset;
  std::vector<Index> shape;
  SkySettings stored;
  Band band;
  detail::LeadingAxes axes;
  MapLabels labels;
};

CoefficientFile::CoefficientFile(Communicator const& comm, Location const& location, SkySettings const& asked,
                                 std::vector<Index> const& fields)
    : comm_(&comm), source_(comm.agree([&] { return std::make_shared<Source>(location, asked, fields); })) {}

Band const& CoefficientFile::band() const { return source_->band; }
SkySettings const& CoefficientFile::stored() const { return source_->stored; }
FieldChoice CoefficientFile::field() const { return source_->axes.field; }
MapLabels const& CoefficientFile::labels() const { return source_->labels; }
std::optional<Index> CoefficientFile::batch() const { return source_->axes.batch; }

void CoefficientFile::read(Band const& wanted, Index entry, std::span<std::complex<double>> shares) const {
  sphere::LocalBand const orders(wanted, comm_->rank(), comm_->size());
  comm_->agree([&] {
    Index const components = source_->axes.field.components.count();
    sphere::require_part_size("coefficients", shares.size(), components * orders.size());
    for (Index c = 0; c < components; ++c) {
      source_->read(wanted, orders, entry, c, shares.subspan(c * orders.size(), orders.size()));
    }
  });
}

}  // namespace quadriga::io
