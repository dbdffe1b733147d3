#include "quadriga/io/sphere/detail/labels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <sstream>

#include "quadriga/io/sphere/detail/hdf5_layout.hpp"
#include "quadriga/io/sphere/detail/names.hpp"
#include "quadriga/io/sphere/detail/variables.hpp"

namespace quadriga::io::detail {
namespace {

/// An attribute has a line for each plane, or for each scalar of a batch.
std::vector<std::string> chosen_lines(Hdf5Object const& dataset, char const* attribute, LeadingAxes const& axes) {
  std::vector<std::string> lines, chosen;
  std::istringstream text(text_of(dataset, attribute));
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  if (axes.planes.count == 1 && std::ssize(lines) == axes.batch.value_or(1)) return lines;
  if (std::ssize(lines) != axes.planes.count) return {};
  chosen.reserve(axes.field.indices.size());
  for (Index const index : axes.field.indices) chosen.push_back(lines[index]);
  return chosen;
}

std::vector<AuxiliaryCoordinate> auxiliary_coordinates(Hdf5Object const& dataset, LeadingAxes const& axes) {
  auto const is_of_batch = [&](std::string const& name) {
    return !name.empty() && std::ranges::count(axes.batch_axes, name, &BatchAxis::stored_name) > 0;
  };
  std::vector<AuxiliaryCoordinate> found;
  for (Hdf5Object const& listed : listed_coordinates(dataset)) {
    std::vector<std::string> names;
    for (Dimension const& dimension : listed.dimensions()) names.push_back(stored_name(dimension));
    if (!std::ranges::all_of(names, is_of_batch)) continue;
    found.push_back({stored_name(listed.location().object), names, read_coordinate(listed)});
  }
  return found;
}

/// Whether a card is one that the writer sets itself, or is of a numbered column.
bool is_rewritten(std::string const& key, std::string const& card) {
  constexpr std::array<std::string_view, 18> own_keys{
      "PIXTYPE",  "ORDERING", "NSIDE", "FIRSTPIX", "LASTPIX", "INDXSCHM", "GRAIN",    "OBS_NPIX", "NPIX",
      "MAX-LPOL", "SPIN",     "POLAR", "POLCCONV", "POLCONV", "COORDSYS", "BAD_DATA", "CREATOR",  "DATE"};
  bool const of_column = key.starts_with('T') && key.back() >= '0' && key.back() <= '9' &&
                         has_word(key, {"tcomm", "tucd", "tutyp", "tctyp", "tcuni"});
  return of_column || std::ranges::find(own_keys, std::string_view(key)) != own_keys.end() ||
         (key == "OBJECT" && has_word(card, {"fullsky", "partial"}));
}

}  // namespace

MapLabels read_labels(Hdf5Object const& dataset, LeadingAxes const& axes) {
  MapLabels labels;
  labels.frame = inherited_text(dataset, {"coordsys", "COORDSYS"});
  labels.names = chosen_lines(dataset, "field_names", axes);
  labels.units = chosen_lines(dataset, "field_units", axes);
  if (std::string const units = text_of(dataset, "units"); !units.empty()) labels.units = {units};
  labels.variable = stored_name(dataset.location().object);
  labels.attributes = descriptions_of(dataset, {"long_name", "standard_name"});
  labels.coordinates = auxiliary_coordinates(dataset, axes);
  return labels;
}

void write_labels(ResultFile& file, std::string const& dataset, MapLabels const& labels) {
  auto const as_lines = [](std::vector<std::string> const& texts) {
    return fmt::format("{}\n", fmt::join(texts, "\n"));
  };
  if (!labels.frame.empty()) file.set_text("coordsys", labels.frame);
  for (auto const& [name, text] : labels.attributes) file.set_text(name, text, dataset);
  if (!std::ranges::all_of(labels.names, [](std::string const& name) { return name.empty(); })) {
    file.set_text("field_names", as_lines(labels.names), dataset);
  }
  if (std::ranges::adjacent_find(labels.units, std::not_equal_to<>()) != labels.units.end()) {
    file.set_text("field_units", as_lines(labels.units), dataset);
  } else if (!labels.unit_of(0).empty()) {
    file.set_text("units", labels.unit_of(0), dataset);
  }
}

std::vector<std::string> lasting_cards(FitsTable const& table) {
  std::vector<std::string> kept;
  bool keeps = false;
  for (std::string const& card : table.cards()) {
    std::string key = card.substr(0, 8);
    key.erase(key.find_last_not_of(' ') + 1);
    bool const is_legal = key.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == std::string::npos;
    if (key != "CONTINUE") {
      bool const is_stale = key != "BUNIT" && (FitsTable::describes_storage(card) || is_rewritten(key, card));
      keeps = is_legal && !card.empty() && !is_stale;
    }
    if (keeps) kept.push_back(card);
  }
  return kept;
}

}  // namespace quadriga::io::detail
