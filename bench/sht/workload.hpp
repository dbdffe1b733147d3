#pragma once

#include <string>

#include "quadriga/core/sphere/grids/grid.hpp"

namespace quadriga::bench {

struct Workload {
  sphere::Grid grid;
  sphere::Band band;
  sphere::Components components;
  Index batch = 1;

  /// As "gl:2047,spin=1,batch=4". Throws InputError.
  [[nodiscard]] static Workload parse(std::string const& text);
};

}  // namespace quadriga::bench
