#pragma once

#include "apps/common/program.hpp"
#include "apps/sht/request.hpp"

namespace quadriga::app::sht {

/// What each command of program() is.
class RequestCommand : public Command {
 public:
  /// What its options set.
  [[nodiscard]] virtual Request& request() = 0;
};

[[nodiscard]] Program program();

}  // namespace quadriga::app::sht
