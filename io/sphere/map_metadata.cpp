#include "quadriga/io/sphere/map_metadata.hpp"

#include "quadriga/io/sphere/detail/names.hpp"
#include "quadriga/io/sphere/detail/regular_grid.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io {
namespace {

/// One name for each frame, and none for one that is not known.
std::string usual_frame_name(std::string const& frame) {
  if (detail::has_word(frame, {"g", "gal", "galactic"})) return "galactic";
  if (detail::has_word(frame, {"e", "ecl", "ecliptic"})) return "ecliptic";
  if (detail::has_word(frame, {"c", "q", "cel", "celestial", "eq", "equ", "equatorial", "icrs", "fk", "j", "radec"})) {
    return "equatorial";
  }
  return detail::has_word(frame, {"unknown", "none", "undefined"}) ? "" : lower_case(frame);
}

}  // namespace

bool Meridians::coincide_with(Meridians const& other, Index nphi) const {
  return detail::is_same_longitude(offset, other.offset, nphi);
}

bool MapLabels::frame_differs_from(MapLabels const& other) const {
  std::string const own = usual_frame_name(frame), theirs = usual_frame_name(other.frame);
  return !own.empty() && !theirs.empty() && own != theirs;
}

}  // namespace quadriga::io
