#include "quadriga/io/sphere/spectrum_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "quadriga/io/sphere/detail/fits_table.hpp"
#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/listed_degrees.hpp"
#include "quadriga/io/sphere/results.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io {
namespace {

/// C_l from l = 0, by names such as "TE".
using NamedSpectra = std::map<std::string, std::vector<double>>;

constexpr Index most_degrees = sphere::Band::largest_degree + 1;

std::vector<sphere::Spectrum> all_spectra() { return sphere::spectra_of(sphere::Components::polarised()); }

/// The spectrum that a heading such as "tt", "2:te", "txe", "d_l^bb" or HEALPix's "g-t" stands for, or nothing.
std::string spectrum_named(std::string const& word) {
  static std::map<std::string, std::string> const of_healpix{{"temperature", "TT"}, {"gradient", "EE"}, {"grad", "EE"},
                                                             {"curl", "BB"},        {"gt", "TE"},       {"ct", "TB"},
                                                             {"cg", "EB"}};
  std::string letters = detail::letters_of(word);
  if (of_healpix.contains(letters)) return of_healpix.at(letters);
  std::erase(letters, 'x');
  for (sphere::Spectrum const& spectrum : all_spectra()) {
    std::string const name = lower_case(spectrum.name);
    for (std::string const prefix : {"", "c", "d", "cl", "dl", "cell", "dell"}) {
      if (letters == prefix + name || letters == prefix + name[1] + name[0]) return spectrum.name;
    }
  }
  return "";
}

/// The spectrum in each column of a table beside l, by the last heading that names any, or else by CAMB's layouts.
std::vector<std::string> column_spectra(detail::DegreeTable const& table) {
  std::size_t const count = table.columns.size();
  for (auto words = table.headings.rbegin(); words != table.headings.rend(); ++words) {
    std::vector<std::string> names(words->size());
    std::ranges::transform(*words, names.begin(), spectrum_named);
    if (std::ranges::count(names, "") == std::ssize(names)) continue;
    if (names.size() == count + 1 && names.front().empty()) return {names.begin() + 1, names.end()};
    if (names.size() == count && !names.front().empty()) return names;
    if (detail::names_degree(words->front()))
      throw InputError(fmt::format("its header names {} columns, but its rows have {}", names.size(), count + 1));
  }
  if (count == 1) return {"TT"};
  if (count == 3) return {"TT", "EE", "TE"};
  if (count == 4) return {"TT", "EE", "BB", "TE"};
  if (count == 7) return {"TT", "EE", "BB", "TE", "", "", ""};  // The last are of the lensing potential.
  throw InputError(fmt::format(
      "has {} columns and no header that says what they are; add one such as \"# L TT EE BB TE\"", count + 1));
}

NamedSpectra by_name(std::vector<std::string> const& names, std::vector<std::vector<double>> columns) {
  NamedSpectra spectra;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (names[i].empty() || spectra.emplace(names[i], std::move(columns[i])).second) continue;
    throw InputError("two of its columns are named " + names[i]);
  }
  return spectra;
}

NamedSpectra spectra_in_text(Location const& location, bool holds_cl) {
  detail::DegreeTable table =
      detail::read_degree_table(location.file, [](std::string const& word) { return !spectrum_named(word).empty(); });
  for (std::vector<double>& column : table.columns) {
    for (std::size_t l = 0; l < column.size() && !holds_cl; ++l) {
      column[l] = l == 0 ? 0 : column[l] * 2 * std::numbers::pi / static_cast<double>(l * (l + 1));
    }
  }
  return blaming(location.str(), [&] { return by_name(column_spectra(table), table.columns); });
}

NamedSpectra spectra_in_fits(Location const& location) {
  if (detail::FitsTable::read(location.file).text("ORDERING")) {
    throw InputError(location.str() + ": is a map, where spectra are expected");
  }
  detail::DegreeTable const table = detail::read_fits_degree_table(location.file, most_degrees);
  std::vector<std::string> names(table.columns.size());
  std::ranges::transform(table.headings.front(), names.begin(), spectrum_named);
  return blaming(location.str(), [&] { return by_name(names, table.columns); });
}

std::vector<double> one_spectrum(Hdf5Object const& dataset) {
  std::vector<Index> const shape = dataset.shape();
  if (shape.empty() || (dataset.size() != shape.back() && !(dataset.is_from_matlab() && dataset.size() == shape[0]))) {
    throw InputError(
        fmt::format("{}: has the shape ({}), where one spectrum is expected; take one of a batch, or its mean",
                    dataset.location().str(), fmt::join(shape, ", ")));
  }
  std::vector<double> values = dataset.read<double>(0, std::min(dataset.size(), most_degrees));
  values.insert(values.begin(), detail::first_degree_beside(dataset, dataset.size()), 0.0);
  return values;
}

NamedSpectra spectra_in_hdf5(Location const& location, SkySettings const& asked, SkySettings& stored) {
  Hdf5Object const named(location);
  Hdf5Object const holder(named.contains("cl") ? location / "cl" : location);
  stored = detail::stored_settings(holder, asked);
  if (holder.is_dataset()) return {{"TT", one_spectrum(holder)}};
  NamedSpectra spectra;
  for (sphere::Spectrum const& spectrum : all_spectra()) {
    if (holder.contains(spectrum.name)) spectra[spectrum.name] = one_spectrum(holder.dataset(spectrum.name));
  }
  if (spectra.empty()) spectra["TT"] = one_spectrum(holder.find_dataset("TT"));
  return spectra;
}

sphere::SkyModel model_of(NamedSpectra const& spectra, std::optional<Index> asked_spin,
                          std::optional<Index> stored_spin) {
  bool const has_scalar = spectra.contains("TT"), has_spin = spectra.contains("EE") || spectra.contains("BB");
  if (!has_scalar && !has_spin) throw InputError("holds none of the spectra TT, EE and BB");
  Index const spin = asked_spin.value_or(!has_spin ? 0 : has_scalar || stored_spin.value_or(0) == 0 ? 2 : *stored_spin);
  if (spin == 0 ? !has_scalar : !has_spin) {
    throw InputError(fmt::format("holds no {}, which spin {} needs", spin == 0 ? "TT" : "EE or BB", spin));
  }
  sphere::SkyModel model{has_scalar && spin == 2 ? sphere::Components::polarised() : sphere::Components::of_spin(spin),
                         {}};
  for (auto const& [a, b, name] : sphere::spectra_of(model.components)) {
    if (!spectra.contains(name)) continue;
    std::vector<double> const& values = spectra.at(name);
    if (values.empty()) throw InputError(name + " is empty");
    if (!model.cl.empty() && values.size() != model.cl.size()) {
      throw InputError(
          fmt::format("{} has {} values, but the spectra before it have {}", name, values.size(), model.cl.size()));
    }
    model.cl.resize(values.size(), {});
    for (std::size_t l = 0; l < values.size(); ++l) {
      if (!std::isfinite(values[l])) throw InputError(fmt::format("{} at l = {} is not finite", name, l));
      model.cl[l][a][b] = model.cl[l][b][a] = values[l];
    }
  }
  return model;
}

}  // namespace

SpectrumFile read_spectra(Location const& location, SkySettings const& asked, bool text_holds_cl) {
  SkySettings stored;
  NamedSpectra const spectra = is_hdf5(location)      ? spectra_in_hdf5(location, asked, stored)
                               : names_fits(location) ? spectra_in_fits(location)
                                                      : spectra_in_text(location, text_holds_cl);
  return {blaming(location.str(), [&] { return model_of(spectra, asked.spin, stored.spin); }), stored};
}

}  // namespace quadriga::io
