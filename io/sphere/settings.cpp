#include "quadriga/io/sphere/settings.hpp"

#include <fmt/core.h>

#include "quadriga/io/text/fields.hpp"

namespace quadriga::io {

using sphere::Grid;

GridChoice GridChoice::parse(std::string_view text) {
  std::string const lower = lower_case(text);
  std::size_t const colon = lower.find(':');
  std::string const name = lower.substr(0, colon);
  if (name != "healpix" && name != "gl") {
    throw InputError(fmt::format("the grid {} is not offered; use healpix:NSIDE, gl or gl:NTHETAxNPHI", quote(text)));
  }
  Grid::Kind const kind = name == "gl" ? Grid::Kind::gauss : Grid::Kind::healpix;
  if (colon == std::string::npos) return {kind, std::nullopt};

  std::string const size = lower.substr(colon + 1);
  if (kind == Grid::Kind::healpix) {
    if (auto const nside = parse_integer(size)) return {kind, Grid::healpix(*nside)};
  } else if (std::size_t const times = size.find('x'); times != std::string::npos) {
    auto const ntheta = parse_integer(size.substr(0, times)), nphi = parse_integer(size.substr(times + 1));
    if (ntheta && nphi) return {kind, Grid::gauss(*ntheta, *nphi)};
  }
  throw InputError(fmt::format("the size in {} is not written as in healpix:512 or gl:256x512", quote(text)));
}

FieldChoice FieldChoice::from(std::vector<Index> const& fields, Index available, std::string const& file) {
  for (Index const field : fields) {
    if (field < 0 || field >= available) {
      throw InputError(fmt::format("{}: has no field {}; its fields are numbered 0 to {}", file, field, available - 1));
    }
  }
  if (fields.empty()) return {0, available > 1};
  if (fields.size() != 1 && fields.size() != 3) {
    throw InputError(fmt::format("--fields names {} fields; name one, or the three of I, Q and U", fields.size()));
  }
  return {fields.front(), fields.size() > 1};
}

}  // namespace quadriga::io
