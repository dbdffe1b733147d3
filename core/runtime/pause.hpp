#pragma once

#include <functional>

namespace quadriga {

/// Asked between two steps of long work whether to return there, with the work unfinished. Every rank asks at the same
/// steps and must get the same answer. May be empty.
using Pause = std::function<bool()>;

}  // namespace quadriga
