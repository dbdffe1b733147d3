#include "quadriga/io/sphere/detail/planes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "quadriga/io/sphere/detail/names.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io::detail {
namespace {

/// The first `most` usable planes.
std::vector<Index> usable_planes(Planes const& planes, Index most) {
  std::vector<Index> indices(std::min(planes.usable, most));
  std::iota(indices.begin(), indices.end(), planes.first);
  return indices;
}

/// The first of `candidates`, as many as the spin needs.
FieldChoice choose_among(std::vector<Index> const& candidates, Planes const& planes, std::optional<Index> asked_spin,
                         std::optional<Index> stored_spin, std::string const& file) {
  FieldChoice field = FieldChoice::from({}, std::ssize(candidates), file, asked_spin, stored_spin);
  for (Index& index : field.indices) index = candidates[index];
  field.leaves_others = planes.count > std::ssize(field.indices);
  return field;
}

FieldChoice choose_scalars(Planes const& planes, std::vector<Index> const& fields, std::string const& file) {
  for (Index const index : fields) (void)FieldChoice::from({index}, planes.count, file);
  FieldChoice field;
  field.indices = fields.empty() ? usable_planes(planes, planes.usable) : fields;
  field.leaves_others = fields.empty() && planes.count > planes.usable;
  field.are_scalars = field.indices.size() > 1;
  return field;
}

/// The place of U among the chosen planes, or none. It is named, or else it is where HEALPix has it.
std::vector<bool> chosen_u(Planes const& planes, FieldChoice const& field) {
  auto const names_u = [](std::string const& name) { return stokes_letter(name) == 'u'; };
  bool const is_named = std::ranges::any_of(planes.names, names_u);
  std::vector<bool> is_u;
  for (Index const index : field.indices) {
    bool const is_in_place = planes.kind == Planes::Kind::stokes && index == (planes.count == 2 ? 1 : 2);
    is_u.push_back(is_named ? names_u(planes.names[index]) : is_in_place && field.components.spin() == 0);
  }
  if (field.components.spin() == 2 && std::count(is_u.begin(), is_u.end(), true) == 0) is_u.back() = true;
  return is_u;
}

}  // namespace

FieldChoice choose_fields(Planes const& planes, std::vector<Index> const& fields, SkySettings const& asked,
                          std::optional<Index> stored_spin, std::string const& file) {
  if (asked.scalars) return choose_scalars(planes, fields, file);
  std::vector<Index> const named = stokes_planes(planes.names);
  Index const stokes_spin = stored_spin.value_or(0) > 0 ? *stored_spin : 2;
  if (!fields.empty()) {
    bool const are_q_and_u = !named.empty() && fields == std::vector<Index>(named.end() - 2, named.end());
    return FieldChoice::from(fields, planes.count, file, asked.spin,
                             are_q_and_u ? std::optional(stokes_spin) : stored_spin);
  }
  bool const asks_spin = asked.spin.value_or(0) > 0;
  if (stored_spin == 0 && !asks_spin) return choose_scalars(planes, {}, file);
  if (named.size() == 2 && asked.spin == 0) {
    throw InputError(file + ": holds Q and U, and no I for --spin 0; --fields N takes one of them as a scalar");
  }
  if (!named.empty()) return choose_among(named, planes, asked.spin, stokes_spin, file);

  bool const has_spin = asks_spin || stored_spin.value_or(0) > 0;
  if (planes.kind == Planes::Kind::scalars && !has_spin) return choose_scalars(planes, {}, file);
  if (planes.kind == Planes::Kind::stokes && planes.usable > 1) stored_spin = stokes_spin;
  if (planes.usable >= 3 && !asked.spin && !stored_spin) {
    throw InputError(
        fmt::format("{}: holds {} planes, and nothing says what they are; give --fields 0,1,2 or --spin 2 for I, Q and "
                    "U, --scalars if each is a scalar, or --fields N for one of them",
                    file, planes.usable));
  }
  return choose_among(usable_planes(planes, 3), planes, asked.spin, stored_spin, file);
}

std::vector<double> cosmo_signs(Planes const& planes, FieldChoice const& field, std::string const& convention,
                                std::string const& file) {
  std::string const lower = lower_case(convention);
  std::vector<double> signs;
  for (bool const is_u : chosen_u(planes, field)) {
    if (is_u && !lower.empty() && lower != "iau" && lower != "cosmo" && lower != "healpix") {
      throw InputError(fmt::format("{}: POLCCONV is {}, which is neither COSMO nor IAU", file, quote(convention)));
    }
    signs.push_back(is_u && lower == "iau" ? -1 : 1);
  }
  return signs;
}

}  // namespace quadriga::io::detail
