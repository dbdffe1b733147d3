#pragma once

#include <map>

#include "quadriga/core/sphere/pipelines/spectra.hpp"
#include "quadriga/io/files/location.hpp"
#include "quadriga/io/sphere/settings.hpp"
#include "quadriga/io/text/notes.hpp"

namespace quadriga::io {

/// C_l from l = 0, by names such as "TE".
using NamedSpectra = std::map<std::string, std::vector<double>>;

/// The sky that has these spectra. Throws InputError.
[[nodiscard]] sphere::SkyModel model_of(NamedSpectra const& spectra, std::optional<Index> asked_spin = {},
                                        std::optional<Index> stored_spin = {});

struct SpectrumFile {
  sphere::SkyModel model;
  SkySettings stored;
  Notes notes = {};
};

/// Reads the spectra of a sky: a result of create_spectra(), one of HEALPix's FITS tables, or a text table as CAMB and
/// CLASS write them. Text holds l (l + 1) C_l / 2 pi, unless its names say C_l or `text_holds_cl`; the others hold C_l.
/// An asked spin of 0 keeps TT alone. Does not communicate. Throws InputError.
[[nodiscard]] SpectrumFile read_spectra(Location const& location, SkySettings const& asked = {},
                                        bool text_holds_cl = false);

}  // namespace quadriga::io
