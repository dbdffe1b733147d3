#pragma once

#include <string>
#include <vector>

namespace quadriga::io {

/// What a reader has assumed or passed over, as sentences for the user. They are the same on every rank.
using Notes = std::vector<std::string>;

}  // namespace quadriga::io
