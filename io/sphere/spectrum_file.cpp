#include "quadriga/io/sphere/spectrum_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "quadriga/io/sphere/detail/classic_netcdf.hpp"
#include "quadriga/io/sphere/detail/fits_table.hpp"
#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/listed_degrees.hpp"
#include "quadriga/io/sphere/results.hpp"
#include "quadriga/io/text/column_names.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io {
namespace {

constexpr Index most_degrees = sphere::Band::largest_degree + 1;

std::vector<sphere::Spectrum> all_spectra() { return sphere::spectra_of(sphere::Components::polarised()); }

/// What the name of a column says.
struct ColumnMeaning {
  std::string spectrum;       ///< Such as "TE", or empty.
  std::optional<bool> is_cl;  ///< Or else it is D_l = l (l + 1) C_l / 2 pi.
};

/// For names such as "tt", "2:te", "txe", "d_l^bb", "l(l+1)cl/2pi" and HEALPix's "g-t". Not for errors such as "+dDl".
ColumnMeaning meaning_of(std::string const& name) {
  static std::map<std::string, std::string> const of_healpix{{"temperature", "TT"}, {"gradient", "EE"}, {"grad", "EE"},
                                                             {"curl", "BB"},        {"gt", "TE"},       {"ct", "TB"},
                                                             {"cg", "EB"}};
  std::string letters = detail::letters_of(name);
  if (of_healpix.contains(letters)) return {of_healpix.at(letters), std::nullopt};
  if (name.starts_with('+') || name.starts_with('-')) return {};
  std::erase(letters, 'x');
  if (letters.starts_with("llc") && letters.ends_with("pi")) letters = "d" + letters.substr(3, letters.size() - 5);
  auto const is_cl = [](std::string const& symbol) {
    return symbol.empty() ? std::nullopt : std::optional(symbol[0] == 'c');
  };
  for (std::string const symbol : {"", "c", "d", "cl", "dl", "cls", "dls", "cell", "dell"}) {
    if (symbol.size() > 1 && letters == symbol) return {"", is_cl(symbol)};
    for (sphere::Spectrum const& spectrum : all_spectra()) {
      std::string const pair = lower_case(spectrum.name);
      if (letters == symbol + pair || letters == symbol + pair[1] + pair[0] || letters == pair + symbol) {
        return {spectrum.name, is_cl(symbol)};
      }
    }
  }
  return {};
}

std::string spectrum_named(std::string const& name) { return meaning_of(name).spectrum; }

bool names_spectrum(std::string const& name) {
  ColumnMeaning const meaning = meaning_of(name);
  return !meaning.spectrum.empty() || meaning.is_cl;
}

/// The layouts of CAMB and healpy, by the number of columns beside l.
std::vector<std::string> unnamed_spectra(detail::DegreeTable const& table) {
  std::size_t const count = table.columns.size();
  if (count == 1) return {"TT"};
  if (count == 3) return {"TT", "EE", "TE"};
  if (count == 4) return {"TT", "EE", "BB", "TE"};
  if (count == 6) return {"TT", "EE", "BB", "TE", "EB", "TB"};
  // The unnamed ones are of the lensing potential.
  if (count == 7) return {"TT", "EE", "BB", "TE", "", "", ""};
  if (count == 9 && table.columns[1] == table.columns[3]) return {"TT", "TE", "", "", "EE", "", "", "", ""};
  throw InputError(fmt::format(
      "has {} columns and no header that says what they are; add one such as \"# L TT EE BB TE\"", count + 1));
}

/// Planck's tables name their column Dl, and the spectrum only in the name of the file.
std::string spectrum_of_file(std::filesystem::path const& file) {
  std::string found;
  for (std::string const& word : detail::name_words(file.filename().string())) {
    std::string const spectrum = word.size() == 2 && word[0] != 'c' && word[0] != 'g' ? spectrum_named(word) : "";
    if (!spectrum.empty() && !found.empty()) return "TT";
    if (!spectrum.empty()) found = spectrum;
  }
  return found.empty() ? "TT" : found;
}

/// One for each column, or none for a column that is left out.
std::vector<std::string> column_spectra(detail::DegreeTable const& table, std::filesystem::path const& file) {
  if (table.names.empty()) return unnamed_spectra(table);
  std::vector<std::string> spectra(table.names.size());
  std::ranges::transform(table.names, spectra.begin(), spectrum_named);
  if (std::ranges::count(spectra, "") < std::ssize(spectra)) return spectra;
  if (spectra.size() == 1 || std::ranges::count_if(table.names, names_spectrum) == 1) {
    auto const named = spectra.size() == 1 ? table.names.begin() : std::ranges::find_if(table.names, names_spectrum);
    spectra[named - table.names.begin()] = spectrum_of_file(file);
    return spectra;
  }
  throw InputError(fmt::format("its header does not say which spectra the columns {} are; name them TT, EE, BB and TE",
                               fmt::join(table.names, ", ")));
}

NamedSpectra by_name(std::vector<std::string> const& names, std::vector<std::vector<double>> const& columns) {
  NamedSpectra spectra;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    // CAMB lists both TxE and ExT.
    if (names[i].empty() || spectra.emplace(names[i], columns[i]).first->second == columns[i]) continue;
    throw InputError("two of its columns are named " + names[i] + ", and they differ");
  }
  return spectra;
}

/// Turns the columns of a table of text into C_l, and says what they were taken for.
NamedSpectra convert_columns(detail::DegreeTable& table, std::filesystem::path const& file, bool holds_cl) {
  constexpr std::size_t healpy_columns = 6;
  if (table.columns.empty()) throw InputError("holds no column of a spectrum beside l");
  std::vector<std::string> const spectra = column_spectra(table, file);
  bool const is_healpys = !table.lists_degrees && spectra.size() == healpy_columns;
  std::vector<std::string> read;
  bool is_assumed = false;
  for (std::size_t i = 0; i < spectra.size(); ++i) {
    if (spectra[i].empty()) continue;
    ColumnMeaning const meaning = table.names.empty() ? ColumnMeaning() : meaning_of(table.names[i]);
    if (holds_cl && meaning.is_cl == false) {
      throw InputError(
          fmt::format("the column {} is named as D_l, but --cl says that it holds C_l", quote(table.names[i])));
    }
    bool const is_cl = meaning.is_cl.value_or(holds_cl || is_healpys);
    is_assumed = is_assumed || meaning.spectrum.empty() || is_cl != holds_cl;
    read.push_back(fmt::format("{} of {}", is_cl ? "C_l" : "D_l", spectra[i]));
    std::vector<double>& column = table.columns[i];
    for (std::size_t l = 0; l < column.size() && !is_cl; ++l) {
      column[l] = l == 0 ? 0 : column[l] * 2 * std::numbers::pi / static_cast<double>(l * (l + 1));
    }
  }
  if (is_assumed) table.notes.push_back(fmt::format("{}: is read as {}", file.string(), fmt::join(read, ", ")));
  return by_name(spectra, table.columns);
}

NamedSpectra spectra_in_text(Location const& location, bool holds_cl, Notes& notes) {
  auto const is_wanted = [](std::string const& /*name*/, bool knows_any) { return !knows_any; };
  detail::DegreeTable table = detail::read_degree_table(location.file, {names_spectrum, is_wanted, 6});
  NamedSpectra spectra = blaming(location.str(), [&] { return convert_columns(table, location.file, holds_cl); });
  notes = std::move(table.notes);
  return spectra;
}

NamedSpectra spectra_in_fits(Location const& location, Notes& notes) {
  auto const header = detail::FitsTable::read(location.file);
  if (header.text("ORDERING")) {
    throw InputError(location.str() + ": is a map, where spectra are expected");
  }
  detail::DegreeTable const table = detail::read_fits_degree_table(location.file, most_degrees);
  std::vector<std::string> names(table.columns.size());
  std::ranges::transform(table.names, names.begin(), spectrum_named);
  if (header.text("CREATOR") == "healpy" && names.size() == 6 && table.names[4] == "c-t" && table.names[5] == "c-g") {
    std::swap(names[4], names[5]);
    notes.push_back(location.str() +
                    ": is from healpy, so its last two columns are read as EB and TB, whatever their names");
  }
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
  for (std::filesystem::path group = holder.location().object; !group.empty(); group = group.parent_path()) {
    Hdf5Object const result({location.file, group.string()});
    if (result.has_attribute("quadriga_version") && result.contains("bin_edges")) {
      throw InputError(location.str() + ": holds bandpowers, where a value for every degree is needed");
    }
    if (result.has_attribute("quadriga_version") || !group.has_relative_path()) break;
  }
  stored = detail::stored_settings(holder, asked);
  if (holder.is_dataset()) return {{"TT", one_spectrum(holder)}};
  NamedSpectra spectra;
  for (sphere::Spectrum const& spectrum : all_spectra()) {
    if (holder.contains(spectrum.name)) spectra[spectrum.name] = one_spectrum(holder.dataset(spectrum.name));
  }
  if (spectra.empty()) spectra["TT"] = one_spectrum(holder.find_dataset("TT"));
  return spectra;
}

}  // namespace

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

SpectrumFile read_spectra(Location const& location, SkySettings const& asked, bool text_holds_cl) {
  SkySettings stored;
  Notes notes;
  NamedSpectra const spectra = detail::has_variables(location) ? spectra_in_hdf5(location, asked, stored)
                               : names_fits(location)          ? spectra_in_fits(location, notes)
                                                               : spectra_in_text(location, text_holds_cl, notes);
  return {blaming(location.str(), [&] { return model_of(spectra, asked.spin, stored.spin); }), stored, notes};
}

}  // namespace quadriga::io
