#pragma once

#include "quadriga/core/optimize/formula/syntax.hpp"

namespace quadriga::optimize::detail {

/// Returns the highest number of a variable in the tree. Throws InputError with a caret unless every range and every
/// variable's number is whole, depends on counters alone, and keeps to the limits and to `dimension`.
Index check_tree(std::string_view text, Node const& root, Index dimension, Index operations = most_operations);

}  // namespace quadriga::optimize::detail
