#pragma once

#include <memory>

#include "quadriga/core/optimize/driver/bounds.hpp"
#include "quadriga/core/optimize/driver/engine.hpp"
#include "quadriga/core/optimize/objective.hpp"
#include "quadriga/core/runtime/context.hpp"

namespace quadriga::optimize::detail {

/// The engine that runs the methods of methods/ in the precision of T. Refers to all but `bounds`. `violation` may be
/// null.
template <class T>
[[nodiscard]] std::unique_ptr<Engine> make_engine(Context const& context, Objective<T> const& objective,
                                                  Objective<T> const* violation, Bounds const& bounds,
                                                  OptimizeOptions const& options);

}  // namespace quadriga::optimize::detail
