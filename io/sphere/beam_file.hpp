#pragma once

#include "quadriga/core/sphere/pipelines/filters.hpp"
#include "quadriga/io/files/location.hpp"
#include "quadriga/io/text/notes.hpp"

namespace quadriga::io {

/// A beam's window for each component, from l = 0. The file holds one window for all, or those of T and of both E and
/// B, or those of T, E and B: as rows of an HDF5 dataset or a FITS image, or as columns of a FITS or text table.
/// Does not communicate. Throws InputError unless it reaches `lmax`.
[[nodiscard]] sphere::Filters read_beam(Location const& location, sphere::Components const& components, Index lmax,
                                        Notes* notes = nullptr);

/// The same from those windows in memory. `name` stands for them in an error.
[[nodiscard]] sphere::Filters beam_of(std::vector<std::vector<double>> const& windows, std::string const& name,
                                      sphere::Components const& components, Index lmax);

/// Throws InputError if a file of a pixel window states another NSIDE than that of `grid`. Does not communicate.
void require_window_of(Location const& location, sphere::Grid const& grid);

}  // namespace quadriga::io
