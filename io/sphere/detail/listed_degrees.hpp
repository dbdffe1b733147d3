// Spectra and beams in FITS and HDF5 start at l = 0, unless the file lists their degrees under a name such as "ell".
// Nothing here communicates, and a list that does not count up from a degree in steps of 1 is an InputError.
#pragma once

#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/sphere/detail/degree_table.hpp"

namespace quadriga::io::detail {

/// The first `most_rows` of a FITS file's series.
[[nodiscard]] DegreeTable read_fits_degree_table(std::filesystem::path const& file, Index most_rows);

/// The first degree of a dataset that has `rows` of them, by a list of that length in the same group, or else 0.
[[nodiscard]] Index first_degree_beside(Hdf5Object const& dataset, Index rows);

}  // namespace quadriga::io::detail
