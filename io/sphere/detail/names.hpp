// What the names of columns and axes say. Letter case, digits and punctuation do not matter unless it is stated.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::io::detail {

using Words = std::initializer_list<std::string_view>;

/// Whether one of the runs of letters in `name` is among `words`, which are in lower case.
[[nodiscard]] bool has_word(std::string_view name, Words words);

/// Of noise or coverage, as N_OBS and II_COV are.
[[nodiscard]] bool is_ancillary(std::string_view name);

/// Empty, or as COLUMN_2 and dim_0 are. A number of several digits, as in F143, does say something.
[[nodiscard]] bool says_nothing(std::string_view name);

/// 'i', 'q' or 'u' for names such as TEMPERATURE, Q_STOKES and UPOL, and else 0.
[[nodiscard]] char stokes_letter(std::string_view name);

/// Where I, Q and U are among `names`, or Q and U if there is no I. None unless both of those are there.
[[nodiscard]] std::vector<Index> stokes_planes(std::vector<std::string> const& names);

/// Of axes: one of I, Q and U; one of times, levels, frequencies or the like; and one of HEALPix pixels.
[[nodiscard]] bool names_stokes_axis(std::string_view name);
[[nodiscard]] bool names_batch_axis(std::string_view name);
[[nodiscard]] bool names_pixel_axis(std::string_view name);

}  // namespace quadriga::io::detail
